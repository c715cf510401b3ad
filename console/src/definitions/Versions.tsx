import { Group, Select, Stack, Text } from "@mantine/core";
import { Link, useSearchParams } from "react-router";
import type { Members } from "../form/json";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { Diff } from "./Diff";
import { timeOf, useDocument, type Version, workflowRoute } from "./server";
import { t } from "./text";

interface Props {
  name: string;
  version: number;
  doc: Members;
  versions: Version[];
}

/** The list of versions, and how the open one differs from another: by default the one before it. */
export function Versions({ name, version, doc, versions }: Props) {
  const [params, setParams] = useSearchParams();
  const others = versions.filter((other) => other.version !== version);
  const base =
    others.find((other) => String(other.version) === params.get("from")) ??
    others.find((other) => other.version < version) ??
    others.at(-1);
  const before = useDocument(base && workflowRoute(name, base.version), timeOf(base));

  return (
    <div className="versions">
      <nav aria-label={t("Versions")}>
        {versions.map((one) => (
          <Link
            key={one.version}
            to={`?tab=versions&version=${one.version}`}
            replace
            className="nav-link mantine-focus-auto"
            aria-current={one.version === version || undefined}
          >
            <div>
              {t("Version {{version}}", { version: one.version })}
              <Text size="xs" c="dimmed">
                <Time value={timeOf(one)} />
              </Text>
            </div>
          </Link>
        ))}
      </nav>
      {base ? (
        <Stack gap="sm" p="md" miw={0} mih={0}>
          <Group gap="xs" fz="sm">
            {t("From")}
            <Select
              size="xs"
              w={130}
              aria-label={t("Compare with")}
              allowDeselect={false}
              data={others.map((other) => ({
                value: String(other.version),
                label: t("version {{version}}", { version: other.version }),
              }))}
              value={String(base.version)}
              onChange={(from) => setParams({ tab: "versions", version: String(version), from: from ?? "" }, { replace: true })}
            />
            {t("to version {{version}}", { version })}
          </Group>
          <Loaded query={before}>{(old) => <Diff before={old} after={doc} />}</Loaded>
        </Stack>
      ) : (
        <Empty title={t("This is the only version")}>{t("Save another from the editor, and their differences show here.")}</Empty>
      )}
    </div>
  );
}
