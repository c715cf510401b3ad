import "./definitions.css";
import { Route, Routes } from "react-router";
import { Empty } from "../ui/states";
import { EditorScreen } from "./editor/Editor";
import { TaskDefsScreen } from "./TaskDefs";
import { t } from "./text";
import { WorkflowScreen } from "./Workflow";
import { WorkflowsScreen } from "./Workflows";

export default function Definitions() {
  return (
    <Routes>
      <Route index Component={WorkflowsScreen} />
      <Route path="tasks" Component={TaskDefsScreen} />
      <Route path="workflows/:name" Component={WorkflowScreen} />
      <Route path="edit" Component={EditorScreen} />
      <Route path="*" element={<Empty title={t("There is no such page")} />} />
    </Routes>
  );
}
