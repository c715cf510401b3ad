import { AppShell, Burger, Button, Group, Stack, Text, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconMoon, IconSun } from "@tabler/icons-react";
import { Suspense, use } from "react";
import { NavLink, Outlet } from "react-router";
import { Command } from "../ui/buttons";
import { DialogHost } from "../ui/dialog";
import { IdentityContext } from "../ui/role";
import { Loading } from "../ui/states";
import { Brand } from "./Brand";
import { NamespaceSwitcher } from "./namespaces";
import { SignOut } from "./SignIn";
import { sections } from "./sections";
import { t } from "./text";

function Account() {
  const { keysOn, name, role } = use(IdentityContext);
  if (!keysOn) return null;
  return (
    <Group justify="space-between" pl={10} mb="xs" wrap="nowrap">
      <Stack gap={0} miw={0}>
        <Text size="sm" fw={550} className="clip" title={name}>
          {name}
        </Text>
        <Text size="xs" c="dimmed">
          {role}
        </Text>
      </Stack>
      <SignOut />
    </Group>
  );
}

function ThemeSwitch() {
  const { toggleColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  return (
    <Command
      label={dark ? t("Use the light theme") : t("Use the dark theme")}
      icon={dark ? IconSun : IconMoon}
      onClick={toggleColorScheme}
    />
  );
}

export function Shell() {
  const [menuOpen, menu] = useDisclosure();
  return (
    <AppShell
      header={{ height: { base: 52, sm: 0 } }}
      navbar={{ width: 196, breakpoint: "sm", collapsed: { mobile: !menuOpen } }}
    >
      <Button component="a" href="#main" className="skip-link">
        {t("Skip to the content")}
      </Button>
      <AppShell.Header hiddenFrom="sm">
        <Group h="100%" px="md">
          <Burger opened={menuOpen} onClick={menu.toggle} size="sm" aria-label={t("Menu")} />
          <Brand />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm" style={{ borderColor: "var(--line)" }}>
        <AppShell.Section visibleFrom="sm" px={6} pt={8} pb={20}>
          <Brand />
        </AppShell.Section>
        <NamespaceSwitcher />
        <AppShell.Section grow component={Stack} gap={2}>
          {sections.map(({ path, label, icon: Glyph }) => (
            <NavLink key={path} to={path} className="nav-link mantine-focus-auto" onClick={menu.close}>
              <Glyph size={18} stroke={1.7} />
              {label}
            </NavLink>
          ))}
        </AppShell.Section>
        <Account />
        <Group justify="space-between" pl={10}>
          <Text size="xs" c="dimmed" className="clip" flex={1} title={t("Times are shown in this zone")}>
            {Intl.DateTimeFormat().resolvedOptions().timeZone}
          </Text>
          <ThemeSwitch />
        </Group>
      </AppShell.Navbar>
      <AppShell.Main id="main">
        <Suspense fallback={<Loading />}>
          <DialogHost>
            <Outlet />
          </DialogHost>
        </Suspense>
      </AppShell.Main>
    </AppShell>
  );
}
