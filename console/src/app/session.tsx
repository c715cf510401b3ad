import { Alert, Box, Button, Center, Checkbox, Code, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconPlugConnectedX } from "@tabler/icons-react";
import { useQueryClient } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useState } from "react";
import { ApiError, api, useAction, useApi } from "../api";
import { apiKey } from "../api/key";
import { type Identity, IdentityContext } from "../ui/role";
import { Failure, Loading } from "../ui/states";
import { Brand } from "./Brand";

const isUnauthorized = (error: unknown) => error instanceof ApiError && error.status === 401;

function SignIn() {
  useDocumentTitle("Sign in · Attacca");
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
      client.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "/whoami" });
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
      <Stack w={380} gap="lg">
        <Brand />
        <Box component="form" className="panel" p="xl" onSubmit={submit}>
          <Stack>
            <Title order={1}>Sign in</Title>
            <PasswordInput
              label="API key"
              autoFocus
              autoComplete="current-password"
              value={key}
              onChange={(event) => setKey(event.target.value)}
              error={isUnauthorized(signIn.error) ? "This server does not know that key." : signIn.error?.message}
            />
            <Checkbox label="Stay signed in on this device" checked={remember} onChange={() => setRemember(!remember)} />
            <Button type="submit" loading={signIn.isPending}>
              Sign in
            </Button>
          </Stack>
        </Box>
        <Text size="sm" c="dimmed">
          An administrator makes keys with <Code>attacca keys create</Code>.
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
  if (settled !== refused) setRefused(settled);

  if (refused) return <SignIn />;
  if (!data) return error ? <Failure error={error} retry={refetch} /> : <Loading />;
  return (
    <IdentityContext value={data}>
      {error && (
        <Alert color="orange" variant="filled" icon={<IconPlugConnectedX size={18} />} py={8} className="offline">
          {error.message} What you see may be out of date.
        </Alert>
      )}
      {children}
    </IdentityContext>
  );
}
