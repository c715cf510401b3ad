import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { Anchor } from "@mantine/core";
import { IconFiles } from "@tabler/icons-react";
import { useMemo, useRef } from "react";
import { useParams } from "react-router";
import { listing, path, type Schema, type SearchResult, useApi } from "../api";
import { JsonView } from "../ui/Code";
import { Copyable } from "../ui/Copyable";
import { Pager, usePage } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { Time } from "../ui/Time";
import type { Outline } from "./outline";
import { useDownload } from "./signed";
import { t } from "./text";

type RunFile = Schema["File"];

const handles = new MatchDecorator({
  regexp: /conductor:\/\/file\/[\w-]+/g,
  decoration: ([handle]) =>
    Decoration.mark({ tagName: "a", attributes: { role: "link", title: t("Download"), "data-handle": handle } }),
});

const handleLinks = [
  ViewPlugin.define(
    (view) => ({
      marks: handles.createDeco(view),
      update(update: ViewUpdate) {
        this.marks = handles.updateDeco(update, this.marks);
      },
    }),
    { decorations: ({ marks }) => marks },
  ),
  EditorView.theme({ "[data-handle]": { textDecoration: "underline", cursor: "pointer" } }),
];

/** Shows an input or an output of the screen's run, in which a click on a file's handle downloads it. */
export function PayloadView({ label, value }: { label: string; value: unknown }) {
  const { id = "" } = useParams();
  const download = useRef(useDownload(id)).current;
  const extensions = useMemo(() => {
    function click({ target }: MouseEvent) {
      const handle = (target as Element).closest("[data-handle]")?.getAttribute("data-handle");
      if (handle && getSelection()?.isCollapsed) download(handle);
    }
    return [handleLinks, EditorView.domEventHandlers({ click })];
  }, [download]);
  return <JsonView label={label} value={value} extensions={extensions} />;
}

function formatBytes(bytes: number) {
  const units = ["B", "KB", "MB", "GB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power && 1)} ${units[power]}`;
}

export function Files({ run }: { run: Outline }) {
  const files = useApi<SearchResult<RunFile>>(path`/files/${run.workflowId}`, usePage(), listing);
  const download = useDownload(run.workflowId);
  const columns: Column<RunFile>[] = [
    {
      title: t("Name"),
      cell: ({ fileHandleId, fileName = t("No name"), contentType, uploadStatus }) => (
        <>
          {uploadStatus === "UPLOADED" ? (
            <Anchor
              component="button"
              inherit
              className="clip"
              maw="100%"
              title={t("Download")}
              onClick={() => download(fileHandleId)}
            >
              {fileName}
            </Anchor>
          ) : (
            fileName
          )}
          <Under>{contentType}</Under>
        </>
      ),
    },
    { title: t("Handle"), cell: ({ fileHandleId }) => <Copyable text={fileHandleId} what={t("file's handle")} /> },
    {
      title: t("Size"),
      width: 110,
      right: true,
      cell: ({ uploadStatus, fileSize }) => (uploadStatus === "UPLOADED" ? formatBytes(fileSize) : t("Uploading")),
    },
    { title: t("Created"), width: 170, cell: ({ createdAt }) => <Time value={createdAt} /> },
  ];
  const none = (
    <Empty icon={IconFiles} title={t("This run has no files")}>
      {t("A step stores large data as a file, and passes on its handle. Those of a sub-workflow are listed on its own page.")}
    </Empty>
  );
  return (
    <Loaded query={files}>
      {({ results, totalHits }) => (
        <>
          <DataTable rows={results} rowKey={({ fileHandleId }) => fileHandleId} columns={columns} minWidth={620} empty={none} />
          <Pager total={totalHits} />
        </>
      )}
    </Loaded>
  );
}
