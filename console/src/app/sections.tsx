import {
  type Icon,
  IconActivity,
  IconBell,
  IconBolt,
  IconCalendarTime,
  IconLayoutDashboard,
  IconSitemap,
  IconSparkles,
  IconStack2,
} from "@tabler/icons-react";
import { type ComponentType, lazy } from "react";

interface Section {
  /** console.go lists the same paths. */
  path: string;
  label: string;
  icon: Icon;
  Screen: ComponentType;
}

export const sections: Section[] = [
  { path: "/", label: "Overview", icon: IconLayoutDashboard, Screen: lazy(() => import("../overview")) },
  { path: "/runs", label: "Runs", icon: IconActivity, Screen: lazy(() => import("../runs")) },
  { path: "/definitions", label: "Definitions", icon: IconSitemap, Screen: lazy(() => import("../definitions")) },
  { path: "/events", label: "Events", icon: IconBolt, Screen: lazy(() => import("../events")) },
  { path: "/schedules", label: "Schedules", icon: IconCalendarTime, Screen: lazy(() => import("../schedules")) },
  { path: "/queues", label: "Queues", icon: IconStack2, Screen: lazy(() => import("../queues")) },
  { path: "/rollouts", label: "Rollouts", icon: IconSparkles, Screen: lazy(() => import("../rollouts")) },
  { path: "/alerts", label: "Alerts", icon: IconBell, Screen: lazy(() => import("../alerts")) },
];

export const RunScreen = lazy(() => import("../run"));
