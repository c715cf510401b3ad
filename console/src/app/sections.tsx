import { type Icon, IconSitemap } from "@tabler/icons-react";
import { type ComponentType, lazy } from "react";

interface Section {
  /** console.go lists the same paths. */
  path: string;
  label: string;
  icon: Icon;
  Screen: ComponentType;
}

export const sections: Section[] = [
  { path: "/definitions", label: "Definitions", icon: IconSitemap, Screen: lazy(() => import("../definitions")) },
];
