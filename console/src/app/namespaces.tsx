import { Button, Group, Select, Stack } from "@mantine/core";
import { useLocation } from "react-router";
import { addressIn, DEFAULT_NAMESPACE, namespace, type Schema, useApi } from "../api";
import { Failure } from "../ui/states";
import { SignOut } from "./SignIn";
import { t } from "./text";

const useNames = () =>
  useApi<Schema["Namespace"][]>("/namespaces", undefined, { refetchInterval: 60_000 }).data?.map(({ name }) => name);

export function NamespaceSwitcher() {
  const names = [...new Set([...(useNames() ?? []), namespace])];
  // The rest of the path names a run or a definition, which the other namespace does not have.
  const section = `/${useLocation().pathname.split("/")[1]}`;
  if (names.every((name) => name === DEFAULT_NAMESPACE)) return null;
  return (
    <Select
      label={t("Namespace")}
      size="xs"
      mb="sm"
      searchable={names.length > 8}
      allowDeselect={false}
      data={names}
      value={namespace}
      onChange={(name) => name && name !== namespace && location.assign(addressIn(name, section))}
    />
  );
}

/** Stands in for a namespace that does not exist or is closed to the caller, and offers those that are open. */
export function Elsewhere({ error, retry }: { error: Error; retry: () => void }) {
  const names = useNames();
  return (
    <Stack component="main" align="center" p="md">
      <Failure error={error} retry={retry} />
      {names && (
        <Group justify="center" gap="xs" maw={720}>
          {names.map((name) => (
            <Button key={name} component="a" variant="light" href={addressIn(name)}>
              {t("Go to {{name}}", { name })}
            </Button>
          ))}
          <SignOut />
        </Group>
      )}
    </Stack>
  );
}
