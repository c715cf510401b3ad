import { Alert, Modal } from "@mantine/core";
import { IconPlugConnectedX } from "@tabler/icons-react";
import { type ReactNode, useEffect, useState } from "react";
import { ApiError, addressIn, basePath, DEFAULT_NAMESPACE, useApi } from "../api";
import { type Identity, IdentityContext } from "../ui/role";
import { Failure, Loading } from "../ui/states";
import { wouldLoseWork } from "../ui/unsaved";
import { Elsewhere } from "./namespaces";
import { isUnauthorized, SignIn } from "./SignIn";
import { t } from "./text";

const isClosed = (error: unknown) => error instanceof ApiError && (error.status === 403 || error.status === 404);

/** An address without a namespace means the default one. For someone who lacks that, this is where to go. */
function detourOf(identity?: Identity) {
  const [first] = identity?.namespaces ?? [];
  if (basePath || !first || identity?.namespaces?.includes(DEFAULT_NAMESPACE)) return undefined;
  return addressIn(first, location.pathname + location.search);
}

/** Shows its children to whoever the server lets in, and warns them while it does not answer. */
export function Session({ children }: { children: ReactNode }) {
  const [resuming, setResuming] = useState(false);
  const { data, error, refetch } = useApi<Identity>("/whoami", undefined, {
    // While resuming, the sign-in may happen in another tab.
    refetchInterval: ({ state }) =>
      resuming ? 1000 : isUnauthorized(state.error) || (!state.data && isClosed(state.error)) ? false : 5000,
  });
  const detour = detourOf(data);
  useEffect(() => {
    if (detour) location.replace(detour);
  }, [detour]);
  // A read without data forgets its error while it is tried again, which would wipe the form.
  const [refused, setRefused] = useState(false);
  const settled = error ? isUnauthorized(error) : data ? false : refused;
  if (settled !== refused) {
    setRefused(settled);
    setResuming(settled && wouldLoseWork());
  }

  if (refused && !resuming) return <SignIn />;
  if (!data && error)
    return isClosed(error) ? <Elsewhere error={error} retry={refetch} /> : <Failure error={error} retry={refetch} />;
  if (!data || detour) return <Loading />;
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
