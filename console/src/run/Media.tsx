import { Anchor, Stack } from "@mantine/core";
import { type Schema, useApi } from "../api";
import { Loaded } from "../ui/states";
import { HANDLE, onThisOrigin, signingRoute, useDownload } from "./signed";
import { t } from "./text";

const MOST = 10;
const FRESH_MILLIS = 30_000;

interface Medium {
  location: string;
  mimeType: string;
}

/** Only the run's own files are loaded, whatever an output names. */
const isFile = (entry: Partial<Medium> | null): entry is Medium =>
  typeof entry?.location === "string" && entry.location.startsWith(HANDLE) && typeof entry.mimeType === "string";

function Player({ runId, medium: { location, mimeType } }: { runId: string; medium: Medium }) {
  const link = useApi<Schema["FileDownloadURL"]>(signingRoute(runId, location), undefined, {
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const download = useDownload(runId);
  // A player reads a long recording only as it is played, and by then its URL may have expired.
  function renew() {
    if (Date.now() - link.dataUpdatedAt > FRESH_MILLIS) void link.refetch();
  }
  return (
    <Loaded query={link}>
      {({ downloadUrl }) => {
        const source = onThisOrigin(downloadUrl);
        return (
          <figure className="medium">
            {mimeType.startsWith("image/") && <img src={source} alt={t("A generated image")} />}
            {mimeType.startsWith("audio/") && (
              // biome-ignore lint/a11y/useMediaCaption: the task's input has the words
              <audio src={source} controls preload="auto" onError={renew} aria-label={t("Generated speech")} />
            )}
            <figcaption>
              <Anchor component="button" size="xs" onClick={() => download(location)}>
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
