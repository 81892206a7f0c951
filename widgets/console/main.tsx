import "./styles.css";
import { render } from "preact";
import type { ReactNode } from "react";
import { csrfToken } from "./api/client.ts";
import { catchLostFocus } from "./navigation.tsx";
import { useObserved } from "./observable.ts";
import { Shell } from "./Shell.tsx";
import { SignIn } from "./SignIn.tsx";
import { followTheme } from "./theme.tsx";
import { MARK } from "./ui/Brand.tsx";

function Console(): ReactNode {
  return useObserved(csrfToken) ? <Shell /> : <SignIn />;
}

followTheme();
catchLostFocus();
document.querySelector("link[rel=icon]")?.setAttribute("href", MARK);
render(<Console />, document.getElementById("root") ?? document.body);
