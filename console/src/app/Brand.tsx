import { Group, Text } from "@mantine/core";
import logo from "./logo.svg";

export function Brand() {
  return (
    <Group gap={10}>
      <img src={logo} alt="" width={26} height={26} />
      <Text fw={650} size="lg">
        Attacca
      </Text>
    </Group>
  );
}
