import { Button } from "@openai/apps-sdk-ui/components/Button";
import {
  BarChart,
  Bolt,
  History,
  Images,
  Key,
  Logout,
  Sparkles,
  Users,
} from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { Notice } from "../shared/Notice.tsx";
import { AccessKeysPage } from "./access/AccessKeysPage.tsx";
import { AuditPage } from "./activity/AuditPage.tsx";
import { JobsPage } from "./activity/JobsPage.tsx";
import { UsagePage } from "./activity/UsagePage.tsx";
import { read, signOut } from "./api/client.ts";
import { useLoad, useTask } from "./api/hooks.ts";
import { type Status, status } from "./api/schema.ts";
import { LibraryPage } from "./library/LibraryPage.tsx";
import { focusHeading, Link, path } from "./navigation.tsx";
import { useObserved } from "./observable.ts";
import { ProviderKeysPage } from "./pool/ProviderKeysPage.tsx";
import { Landing, StartPage } from "./StartPage.tsx";
import { ThemeSwitch } from "./theme.tsx";
import { Brand } from "./ui/Brand.tsx";
import { DialogHost } from "./ui/Dialog.tsx";
import { Await, Page } from "./ui/layout.tsx";
import { announceFailure, Toast } from "./ui/Toast.tsx";

const PAGES = [
  { href: "/admin/start", name: "Get started", Icon: Sparkles, View: StartPage },
  { href: "/admin/keys", name: "Provider keys", Icon: Key, View: ProviderKeysPage },
  { href: "/admin/access", name: "Access keys", Icon: Users, View: AccessKeysPage },
  { href: "/admin/usage", name: "Usage", Icon: BarChart, View: UsagePage },
  { href: "/admin/jobs", name: "Jobs", Icon: Bolt, View: JobsPage },
  { href: "/admin/library", name: "Library", Icon: Images, View: LibraryPage },
  { href: "/admin/audit", name: "Audit log", Icon: History, View: AuditPage },
];

function Content({ at, server }: { at: string; server: Status }): ReactNode {
  if (at === "/admin") return <Landing />;
  const View = PAGES.find(({ href }) => href === at)?.View;
  if (View) return <View status={server} />;
  return <Page title="No such page" detail={<Link href="/admin">Go to the console's first page</Link>} />;
}

function Navigation({ at }: { at: string }): ReactNode {
  return (
    <nav aria-label="Console" className="max-xl:col-span-2 max-xl:row-start-2">
      <ul className="flex flex-wrap gap-1 max-md:*:grow xl:flex-col">
        {PAGES.map(({ href, name, Icon }) => (
          <li key={href}>
            <Link
              href={href}
              aria-current={href === at && "page"}
              className="flex items-center gap-2.5 rounded-lg px-2 py-2 text-sm font-medium whitespace-nowrap text-secondary hover:bg-primary-surface aria-[current=page]:bg-primary-soft-alpha aria-[current=page]:text-default max-md:justify-center md:px-3"
            >
              <Icon aria-hidden="true" className="size-4.5 max-sm:hidden" />
              {name}
            </Link>
          </li>
        ))}
      </ul>
    </nav>
  );
}

export function Shell(): ReactNode {
  const at = useObserved(path);
  const loaded = useLoad(() => read("/status?brief=true", status));
  const leaving = useTask(announceFailure);
  return (
    <div className="min-h-dvh xl:grid xl:grid-cols-[14rem_minmax(0,1fr)]">
      <div className="border-subtle bg-surface-secondary max-xl:border-b xl:border-e">
        <header className="grid grid-cols-[1fr_auto] items-center gap-3 p-3 md:max-xl:px-5 xl:sticky xl:top-0 xl:h-dvh xl:grid-cols-1 xl:grid-rows-[auto_1fr_auto] xl:items-start">
          <button
            type="button"
            className="fixed -top-20 left-3 z-10 rounded-lg bg-primary-solid px-3 py-2 text-sm text-inverse focus:top-3"
            onClick={focusHeading}
          >
            Skip to content
          </button>
          <div className="px-2 xl:py-3">
            <Brand />
          </div>
          <Navigation at={at} />
          <div className="flex items-center">
            <p className="flex-1 px-3 text-xs text-secondary">{loaded.data && `v${loaded.data.version}`}</p>
            <ThemeSwitch />
            <Button
              uniform
              color="secondary"
              variant="ghost"
              aria-label="Sign out"
              title="Sign out"
              onClick={() => leaving.run(signOut)}
            >
              <Logout aria-hidden="true" />
            </Button>
          </div>
        </header>
      </div>
      <main className="mx-auto grid w-full max-w-6xl grid-cols-1 content-start gap-5 px-4 pt-6 pb-20 md:px-8 md:pt-8">
        {/* Each page reports a lost connection for itself. */}
        <Await loaded={loaded.data ? { data: loaded.data } : loaded}>
          {(server) => (
            <>
              {server.warnings.map((warning) => <Notice key={warning} tone="caution">{warning}</Notice>)}
              {server.readOnly && (
                <Notice>ATELIER_READ_ONLY is on, so clients can look but not make anything.</Notice>
              )}
              <Content at={at} server={server} />
            </>
          )}
        </Await>
      </main>
      <DialogHost />
      <Toast />
    </div>
  );
}
