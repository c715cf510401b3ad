import { Anchor, Stack } from "@mantine/core";
import { apiAddress, path, type Schema, useApi } from "../api";
import { Loaded } from "../ui/states";
import { t } from "./text";

export const HANDLE = "conductor://file/";
const MOST = 10;

interface Medium {
  location: string;
  mimeType: string;
}

/** Only the run's own files are loaded, whatever an output names. */
const isFile = (entry: Partial<Medium> | null): entry is Medium =>
  typeof entry?.location === "string" && entry.location.startsWith(HANDLE) && typeof entry.mimeType === "string";

/** The server may know itself by another address than this page's, which is the only one that the page may load from. */
export function onThisOrigin(signedUrl: string) {
  const { pathname, search } = new URL(signedUrl);
  return apiAddress(pathname.slice(pathname.lastIndexOf("/files/content/"))) + search;
}

function Player({ runId, medium: { location, mimeType } }: { runId: string; medium: Medium }) {
  const route = path`/files/${runId}/${location.slice(HANDLE.length)}/download-url`;
  const link = useApi<Schema["FileDownloadURL"]>(route, undefined, { staleTime: Number.POSITIVE_INFINITY });
  return (
    <Loaded query={link}>
      {({ downloadUrl }) => {
        const source = onThisOrigin(downloadUrl);
        return (
          <figure className="medium">
            {mimeType.startsWith("image/") && <img src={source} alt={t("A generated image")} />}
            {/* biome-ignore lint/a11y/useMediaCaption: the task's input has the words */}
            {mimeType.startsWith("audio/") && <audio src={source} controls aria-label={t("Generated speech")} />}
            <figcaption>
              <Anchor href={source} download size="xs">
                {t("Download")}
              </Anchor>
            </figcaption>
          </figure>
        );
      }}
    </Loaded>
  );
}

/** The images and speech that a task has made. */
export function Media({ task: { workflowInstanceId, outputData } }: { task: Schema["Task"] }) {
  const media = Array.isArray(outputData?.media) ? (outputData.media as Partial<Medium>[]).filter(isFile) : [];
  if (media.length === 0) return null;
  return (
    <Stack gap="xs" mb="xs">
      {media.slice(0, MOST).map((medium) => (
        <Player key={medium.location} runId={workflowInstanceId} medium={medium} />
      ))}
    </Stack>
  );
}
