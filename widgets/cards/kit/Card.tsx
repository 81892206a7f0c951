import { Badge, type BadgeProps } from "@openai/apps-sdk-ui/components/Badge";
import { Button, type ButtonProps } from "@openai/apps-sdk-ui/components/Button";
import { ArrowUpRight, QuestionMarkCircle, Warning } from "@openai/apps-sdk-ui/components/Icon";
import { createContext, type ReactNode, useContext, useState } from "react";
import { Notice } from "../../shared/Notice.tsx";
import { attempt, host } from "./host.ts";
import { type Phrase, say } from "./language.ts";
import { needsSignIn } from "./outcome.ts";
import { forPeople, withoutIds } from "./plain.ts";
import { common } from "./words.ts";

interface Exits {
  open: (url: string) => Promise<void>;
  send: (message: string) => Promise<void>;
}

const ExitsContext = createContext<Exits>({ open: async () => {}, send: async () => {} });

/** Links and messages leave through the host. Where it declines, the card shows them to be copied. */
export const useExits = (): Exits => useContext(ExitsContext);

interface CardProps {
  /** Makes the whole card a link. Keyboards reach it through a `LinkButton` inside. */
  href?: string;
  /** False stills the skeletons. */
  live?: boolean;
  children: ReactNode;
}

export function Card({ href, live = true, children }: CardProps): ReactNode {
  const [declined, setDeclined] = useState<{ hint: Phrase; text: string }>();
  const exits: Exits = {
    open: async (text) =>
      setDeclined(await attempt(host.openLink, text) ? undefined : { hint: common.copyLink, text }),
    send: async (text) =>
      setDeclined(await attempt(host.sendMessage, text) ? undefined : { hint: common.copyMessage, text }),
  };
  const openUnlessSelecting = (): void => {
    if (href && !getSelection()?.toString()) exits.open(href);
  };
  return (
    <ExitsContext.Provider value={exits}>
      <main
        data-live={String(live)}
        className={`grid grid-cols-1 gap-4 p-4 ${
          href ? "cursor-pointer transition-colors hover:bg-(--alpha-02)" : ""
        }`}
        onClick={openUnlessSelecting}
      >
        {children}
        {declined && (
          <Notice title={say(declined.hint)}>
            <p className="select-all">{declined.text}</p>
          </Notice>
        )}
      </main>
    </ExitsContext.Provider>
  );
}

const ICON_TONES = {
  info: "bg-info-surface text-info",
  success: "bg-success-surface text-success",
  caution: "bg-caution-surface text-caution",
  danger: "bg-danger-surface text-danger",
};

interface HeaderProps {
  icon?: ReactNode;
  tone?: keyof typeof ICON_TONES;
  /** What sort of thing this is, above the title. */
  kind?: string;
  status?: ReactNode;
  title: string;
  detail?: string;
}

/** Announced as it changes, which is how a screen reader learns that work has ended. */
export function Header({ icon, tone = "info", kind, status, title, detail }: HeaderProps): ReactNode {
  return (
    <header aria-live="polite" className="flex gap-3">
      {icon && (
        <div
          aria-hidden="true"
          className={`grid size-10 shrink-0 place-items-center rounded-xl text-xl ${ICON_TONES[tone]}`}
        >
          {icon}
        </div>
      )}
      <div className="grid min-w-0 flex-1 grid-cols-1 content-center gap-0.5">
        {(kind || status) && (
          <div className="flex items-start justify-between gap-x-2 text-sm text-secondary">
            <span>{kind}</span>
            {status}
          </div>
        )}
        <h1 className="line-clamp-3 heading-sm">{title}</h1>
        {detail && <p className="text-sm text-secondary">{detail}</p>}
      </div>
    </header>
  );
}

export function Status({ color, phrase }: { color?: BadgeProps["color"]; phrase: Phrase }): ReactNode {
  return <Badge pill className="shrink-0" color={color}>{say(phrase)}</Badge>;
}

export function Actions({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap gap-2 empty:hidden">{children}</div>;
}

interface LinkButtonProps {
  href: string | undefined;
  label: string;
  primary?: boolean;
  onOpen?: () => void;
}

const look = (primary?: boolean): Pick<ButtonProps, "color" | "variant"> =>
  primary ? { color: "info" } : { color: "secondary", variant: "soft" };

export function LinkButton({ href, label, primary, onOpen }: LinkButtonProps): ReactNode {
  const { open } = useExits();
  if (!href) return null;
  return (
    <Button
      {...look(primary)}
      role="link"
      size="lg"
      onClick={(event) => {
        event.stopPropagation();
        open(href);
        onOpen?.();
      }}
    >
      {label}
      <ArrowUpRight aria-hidden="true" />
    </Button>
  );
}

export function MessageButton(props: { message: string; primary?: boolean; children: ReactNode }): ReactNode {
  const { send } = useExits();
  return (
    <Button {...look(props.primary)} size="lg" onClick={() => send(props.message)}>{props.children}</Button>
  );
}

export function SignInButton(): ReactNode {
  return <MessageButton primary message={say(common.signInMessage)}>{say(common.signIn)}</MessageButton>;
}

interface ProblemProps {
  /** The work may well have happened. */
  unknown?: boolean;
  code?: string;
  message?: string;
}

export function Problem({ unknown, code, message }: ProblemProps): ReactNode {
  const signedOut = needsSignIn(code);
  return (
    <Card>
      <Header
        icon={unknown ? <QuestionMarkCircle /> : <Warning />}
        tone={unknown || signedOut ? "caution" : "danger"}
        title={say(signedOut ? common.signInNeeded : unknown ? common.unknown : common.failed)}
        detail={forPeople(message) ?? (unknown ? undefined : say(common.seeChat))}
      />
      {unknown && <Notice tone="caution">{say(common.unknownHint)}</Notice>}
      <Actions>{signedOut && <SignInButton />}</Actions>
    </Card>
  );
}

export type Setback = [subject: string | undefined, reason: string | undefined];

/** The parts of a success that did not succeed. Each reason is said once, after all that it concerns. */
export function Setbacks({ title, items }: { title?: Phrase; items: Setback[] }): ReactNode {
  if (items.length === 0) return null;
  const lines = [...Map.groupBy(items, ([, reason]) => forPeople(reason))].map(([reason, alike]) =>
    [alike.flatMap(([subject]) => subject ? withoutIds(subject) : []).join(", "), reason].filter(Boolean)
      .join(": ")
  );
  return (
    <Notice tone="caution" title={title && say(title)}>
      {lines.map((line, index) => <p key={index}>{line || say(common.seeChat)}</p>)}
    </Notice>
  );
}

/** The badge of work that has ended, of which `made` parts came and `missing` did not. */
export function Ending({ made, missing }: { made: number; missing: number }): ReactNode {
  if (missing === 0) return <Status color="success" phrase={common.done} />;
  return made > 0
    ? <Status color="warning" phrase={common.partial} />
    : <Status color="danger" phrase={common.hasFailed} />;
}
