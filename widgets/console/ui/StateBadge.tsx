import { Badge, type BadgeProps } from "@openai/apps-sdk-ui/components/Badge";
import type { ReactNode } from "react";

export interface Look {
  label: string;
  color: BadgeProps["color"];
}

export function StateBadge({ look }: { look: Look }): ReactNode {
  return <Badge pill color={look.color} className="shrink-0 whitespace-nowrap">{look.label}</Badge>;
}
