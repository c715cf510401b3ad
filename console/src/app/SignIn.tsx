import { Alert, Box, Button, Center, Checkbox, Code, Divider, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconLogout } from "@tabler/icons-react";
import { useQueryClient } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { ApiError, api, queryString, type Schema, useAction, useApi } from "../api";
import { apiKey } from "../api/key";
import { Command } from "../ui/buttons";
import { Brand } from "./Brand";
import { rich, t } from "./text";

// not translated: a command
const MAKE_KEY = "attacca keys create";

export const isUnauthorized = (error: unknown) => error instanceof ApiError && error.status === 401;

const failures = new Map([
  ["expired", t("That sign-in took too long, or began in another browser. Try again.")],
  ["noRole", t("None of your groups has a role on this server. Ask an administrator.")],
  ["refused", t("The identity provider did not sign you in. The server's log says why.")],
  ["unavailable", t("Signing in through the identity provider does not work just now. Keys still work.")],
]);

/** The server sends a browser back with the reason that it has no session, which must not stay in the address. */
const failure = failures.get(location.hash.replace("#login=", ""));
if (failure) history.replaceState(history.state, "", location.pathname + location.search);

/** With `resuming` it leads to a new tab, since leaving this one would lose the work. */
function ByProvider({ loginUrl, resuming }: { loginUrl: string; resuming?: boolean }) {
  return (
    <>
      {failure && !resuming && <Alert color="red">{failure}</Alert>}
      <Button
        component="a"
        href={loginUrl + queryString({ next: location.pathname + location.search })}
        target={resuming ? "_blank" : undefined}
        onClick={apiKey.clear}
      >
        {t("Use single sign-on")}
      </Button>
      <Divider label={t("or with a key")} />
    </>
  );
}

/** With `resuming`, unsaved work waits behind it. */
export function SignIn({ resuming }: { resuming?: boolean }) {
  useDocumentTitle(resuming ? "" : `${t("Sign in")} · Attacca`);
  const client = useQueryClient();
  const loginUrl = useApi<Schema["LoginOptions"]>("/login/options").data?.loginUrl;
  const [key, setKey] = useState("");
  const [remember, setRemember] = useState(false);
  const signIn = useAction(
    async () => {
      // No header can carry other characters, and no key has them.
      if (!/^[!-~]+$/.test(key.trim())) throw new ApiError(401, "");
      apiKey.clear();
      apiKey.set(key.trim(), remember);
      const identity = await api.get("/whoami").catch((error) => {
        apiKey.clear();
        throw error;
      });
      if (!resuming) client.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "/whoami" });
      client.setQueryData(["/whoami", undefined], identity);
    },
    { inlineError: true },
  );
  const submit = (event: FormEvent) => {
    event.preventDefault();
    signIn.mutate();
  };
  return (
    <Center mih="90dvh" p="md" component="main">
      <Stack w={380} maw="100%" gap="lg">
        <Brand />
        <Box component="form" className="panel" p="xl" onSubmit={submit}>
          <Stack>
            <Title order={1}>{t("Sign in")}</Title>
            {resuming && (
              <Alert color="yellow">
                {t("You are no longer signed in. Sign in again, and you will find your unsaved work as you left it.")}
              </Alert>
            )}
            {loginUrl && <ByProvider loginUrl={loginUrl} resuming={resuming} />}
            <PasswordInput
              label={t("API key")}
              autoFocus
              data-autofocus
              autoComplete="current-password"
              value={key}
              onChange={(event) => setKey(event.target.value)}
              error={isUnauthorized(signIn.error) ? t("This server does not know that key.") : signIn.error?.message}
            />
            <Checkbox label={t("Stay signed in on this device")} checked={remember} onChange={() => setRemember(!remember)} />
            <Button type="submit" variant={loginUrl ? "default" : "filled"} loading={signIn.isPending}>
              {t("Sign in")}
            </Button>
          </Stack>
        </Box>
        <Text size="sm" c="dimmed">
          {rich("An administrator makes keys with {{command}}.", { command: <Code>{MAKE_KEY}</Code> })}
        </Text>
      </Stack>
    </Center>
  );
}

export function SignOut() {
  const signOut = useAction(async () => {
    apiKey.clear();
    await api.post("/logout");
    // Loading the page anew drops all that has been read.
    location.assign("/");
  });
  return <Command label={t("Sign out")} icon={IconLogout} onClick={() => signOut.mutate()} />;
}
