// A link or a player cannot carry the key, so it gets a signed URL. That is good for a minute.
import { api, apiAddress, path, type Schema, useAction } from "../api";

export const HANDLE = "conductor://file/";

export const signingRoute = (runId: string, handle: string) => path`/files/${runId}/${handle.slice(HANDLE.length)}/download-url`;

/** The server may know itself by another address than this page's, which is the only one that the page may load from. */
export function onThisOrigin(signedUrl: string) {
  const { pathname, search } = new URL(signedUrl);
  return apiAddress(pathname.slice(pathname.lastIndexOf("/files/content/"))) + search;
}

export function useDownload(runId: string) {
  return useAction(async (handle: string) => {
    const { downloadUrl } = await api.get<Schema["FileDownloadURL"]>(signingRoute(runId, handle));
    const link = document.createElement("a");
    link.href = onThisOrigin(downloadUrl);
    link.download = "";
    link.click();
  }).mutate;
}
