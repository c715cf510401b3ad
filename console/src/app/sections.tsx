import {
  type Icon,
  IconActivity,
  IconBell,
  IconBolt,
  IconCalendarTime,
  IconGridDots,
  IconLayoutDashboard,
  IconMessageChatbot,
  IconRobot,
  IconSettings,
  IconSitemap,
  IconSparkles,
  IconStack2,
  IconUserCheck,
} from "@tabler/icons-react";
import { type ComponentType, lazy } from "react";
import { t } from "./text";

interface Section {
  /** console.go lists the same paths. */
  path: string;
  label: string;
  icon: Icon;
  Screen: ComponentType;
}

export const sections: Section[] = [
  { path: "/", label: t("Overview"), icon: IconLayoutDashboard, Screen: lazy(() => import("../overview")) },
  { path: "/runs", label: t("Runs"), icon: IconActivity, Screen: lazy(() => import("../runs")) },
  { path: "/approvals", label: t("My approvals"), icon: IconUserCheck, Screen: lazy(() => import("../approvals")) },
  { path: "/definitions", label: t("Definitions"), icon: IconSitemap, Screen: lazy(() => import("../definitions")) },
  { path: "/agents", label: t("Agents"), icon: IconMessageChatbot, Screen: lazy(() => import("../agents")) },
  { path: "/events", label: t("Events"), icon: IconBolt, Screen: lazy(() => import("../events")) },
  { path: "/schedules", label: t("Schedules"), icon: IconCalendarTime, Screen: lazy(() => import("../schedules")) },
  { path: "/partitions", label: t("Partitions"), icon: IconGridDots, Screen: lazy(() => import("../partitions")) },
  { path: "/queues", label: t("Queues"), icon: IconStack2, Screen: lazy(() => import("../queues")) },
  { path: "/workers", label: t("Workers"), icon: IconRobot, Screen: lazy(() => import("../workers")) },
  { path: "/rollouts", label: t("Rollouts"), icon: IconSparkles, Screen: lazy(() => import("../rollouts")) },
  { path: "/alerts", label: t("Alerts"), icon: IconBell, Screen: lazy(() => import("../alerts")) },
  { path: "/settings", label: t("Settings"), icon: IconSettings, Screen: lazy(() => import("../settings")) },
];

export const RunScreen = lazy(() => import("../run"));
