import { useApi } from "../api";
import { Page, Panel } from "../ui/Page";
import { Loaded } from "../ui/states";

export default function Definitions() {
  const names = useApi<string[]>("/metadata/workflow/names");
  return (
    <Page title="Definitions">
      <Panel>
        <Loaded query={names}>{(all) => all.map((name) => <p key={name}>{name}</p>)}</Loaded>
      </Panel>
    </Page>
  );
}
