import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Moon, Sun } from "@openai/apps-sdk-ui/components/Icon";
import { applyDocumentTheme, useDocumentTheme } from "@openai/apps-sdk-ui/theme";
import type { ReactNode } from "react";
import { stored } from "./observable.ts";

const chosen = stored("atelier.theme");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): string => prefersDark.matches ? "dark" : "light";

export function followTheme(): void {
  const apply = (): void => applyDocumentTheme((chosen.get() || systemTheme()) === "dark" ? "dark" : "light");
  chosen.subscribe(apply);
  prefersDark.addEventListener("change", apply);
  apply();
}

/** Switching back to the system's theme follows the system again. */
export function ThemeSwitch(): ReactNode {
  const other = useDocumentTheme() === "dark" ? "light" : "dark";
  return (
    <Button
      uniform
      color="secondary"
      variant="ghost"
      aria-label={`Use the ${other} theme`}
      title={`Use the ${other} theme`}
      onClick={() => chosen.set(other === systemTheme() ? "" : other)}
    >
      {other === "dark" ? <Moon aria-hidden="true" /> : <Sun aria-hidden="true" />}
    </Button>
  );
}
