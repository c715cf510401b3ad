import { Alert, Box, Button, Center, Checkbox, Code, Modal, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconPlugConnectedX } from "@tabler/icons-react";
import { useQueryClient } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useState } from "react";
import { ApiError, api, useAction, useApi } from "../api";
import { apiKey } from "../api/key";
import { type Identity, IdentityContext } from "../ui/role";
import { Failure, Loading } from "../ui/states";
import { wouldLoseWork } from "../ui/unsaved";
import { Brand } from "./Brand";
import { rich, t } from "./text";

// not translated: a command
const MAKE_KEY = "attacca keys create";

const isUnauthorized = (error: unknown) => error instanceof ApiError && error.status === 401;

/** With `resuming`, unsaved work waits behind it. */
function SignIn({ resuming }: { resuming?: boolean }) {
  useDocumentTitle(resuming ? "" : `${t("Sign in")} · Attacca`);
  const client = useQueryClient();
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
                {t("Your key no longer works. Sign in again, and you will find your unsaved work as you left it.")}
              </Alert>
            )}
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
            <Button type="submit" loading={signIn.isPending}>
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

/** Shows its children to whoever the server lets in, and warns them while it does not answer. */
export function Session({ children }: { children: ReactNode }) {
  const { data, error, refetch } = useApi<Identity>("/whoami", undefined, {
    refetchInterval: ({ state }) => (isUnauthorized(state.error) ? false : 5000),
  });
  // A read without data forgets its error while it is tried again, which would wipe the form.
  const [refused, setRefused] = useState(false);
  const settled = error ? isUnauthorized(error) : data ? false : refused;
  const [resuming, setResuming] = useState(false);
  if (settled !== refused) {
    setRefused(settled);
    setResuming(settled && wouldLoseWork());
  }

  if (refused && !resuming) return <SignIn />;
  if (!data) return error ? <Failure error={error} retry={refetch} /> : <Loading />;
  return (
    <IdentityContext value={data}>
      {resuming && (
        <Modal opened fullScreen withCloseButton={false} zIndex={600} onClose={() => {}}>
          <SignIn resuming />
        </Modal>
      )}
      {error && !refused && (
        <Alert color="orange" variant="filled" icon={<IconPlugConnectedX size={18} />} py={8} className="offline">
          {error.message} {t("What you see may be out of date.")}
        </Alert>
      )}
      {children}
    </IdentityContext>
  );
}
