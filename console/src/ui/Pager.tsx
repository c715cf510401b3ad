import { Group, Pagination, Text } from "@mantine/core";
import { useUrlState } from "./filters";
import { formatCount } from "./format";
import { t } from "./text";

const PAGE_SIZE = 50;
/** Where the server stops counting. */
const COUNT_LIMIT = 10_000;

export const formatHits = (total: number) => formatCount(total) + (total === COUNT_LIMIT ? "+" : "");

/** The `start` and `size` of the page that the URL names. */
export function usePage() {
  const page = Math.max(1, Number.parseInt(useUrlState().get("page"), 10) || 1);
  return { start: (page - 1) * PAGE_SIZE, size: PAGE_SIZE };
}

export function Pager({ total }: { total: number }) {
  const url = useUrlState();
  const { start, size } = usePage();
  if (total <= size && start === 0) return null;
  return (
    <Group justify="space-between" className="panel-foot">
      <Text size="sm" c="dimmed">
        {t("{{first}}–{{last}} of {{total}}", {
          first: formatCount(Math.min(start + 1, total)),
          last: formatCount(Math.min(start + size, total)),
          total: formatHits(total),
        })}
      </Text>
      <Pagination
        size="sm"
        total={Math.max(1, Math.ceil(total / size))}
        value={start / size + 1}
        onChange={(page) => url.set({ page })}
        getControlProps={(control) => ({ "aria-label": control === "next" ? t("Next page") : t("Previous page") })}
      />
    </Group>
  );
}
