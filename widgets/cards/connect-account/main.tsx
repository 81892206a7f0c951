import { CheckCircle, Clock, Link, SettingsCog } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useEffect, useState } from "react";
import { z } from "zod";
import { Notice } from "../../shared/Notice.tsx";
import { Actions, Card, Header, LinkButton, MessageButton } from "../kit/Card.tsx";
import { number } from "../kit/fields.ts";
import { useFollow } from "../kit/follow.ts";
import { attempt, host } from "../kit/host.ts";
import { type Phrase, say } from "../kit/language.ts";
import { mount } from "../kit/mount.tsx";
import { Spinner } from "../kit/Progress.tsx";
import { type Connection, connection, type Invitation, invitation } from "./schema.ts";
import { words } from "./words.ts";

/** Kept by the host, so that reopening the conversation does not offer a dead link. */
const savedState = connection.extend({ startedAt: z.number(), openedAt: number });

const UNASKED = "unasked";
/** A link was given, so "idle" means that the server no longer knows it. */
const hasEnded = ({ phase }: Connection): boolean => ["connected", "expired", "idle"].includes(phase);
/** After these the page offers another try with the same link. */
const mayBeRetried = ({ reason = "" }: Connection): boolean =>
  ["declined", "read_only", "studio_failed"].includes(reason);

/** Why a link came to less than was asked for: a title and a hint. */
function shortfall({ phase, reason }: Connection): [Phrase, Phrase] {
  if (reason === "declined") return [words.declined, words.notConnectedHint];
  if (reason === "read_only") return [words.readOnly, words.readOnlyHint];
  if (reason === "studio_failed") return [words.studioFailed, words.notConnectedHint];
  if (reason === "ended") return [words.ended, words.notConnectedHint];
  return phase === "idle" ? [words.cancelled, words.cancelledHint] : [words.expired, words.expiredHint];
}

function Connected({ email }: { email: string | undefined }): ReactNode {
  return (
    <Card>
      <Header icon={<CheckCircle />} tone="success" title={say(words.connected)} detail={email} />
    </Card>
  );
}

function Approval({ data }: { data: Invitation }): ReactNode {
  const [saved] = useState(() => savedState.safeParse(host.saved).data);
  const [now, setNow] = useState(Date.now());
  const [startedAt] = useState(saved?.startedAt ?? now);
  const [openedAt, setOpenedAt] = useState(saved?.openedAt);
  const overdue = now > startedAt + (data.expiresInMinutes ?? 5) * 60_000;

  // Asks from the start, since the link may be opened from the conversation, and once even when overdue.
  const { data: status, live } = useFollow(saved && hasEnded(saved) ? saved : { phase: UNASKED }, {
    schema: connection,
    persistent: !overdue,
    next: (status) =>
      (hasEnded(status) && !mayBeRetried(status)) || (overdue && status.phase !== UNASKED)
        ? undefined
        : { name: "connection_status", args: {} },
  });
  const over = overdue || hasEnded(status);

  useEffect(() => {
    if (overdue || !live && over) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [over, overdue, live]);
  useEffect(() => {
    attempt(host.save, { ...status, startedAt, openedAt });
  }, [status.phase, status.reason, openedAt]);

  // Only the link that can open a new account leads to Google; the others also take a password.
  const signIn = data.createsAccountIfNeeded ? words.withGoogle : words.signIn;
  // When such a link lapses, an earlier sign-in for reading is still reported as connected.
  const fellShort = data.access === "write" && status.access === "read";
  if (status.phase === "connected" && !fellShort) return <Connected email={status.email} />;
  if (over || !data.authUrl) {
    // A link for writing that ends in a read-only sign-in, with no other reason, was granted or chosen as such.
    const [title, hint] = shortfall(
      fellShort ? { ...status, reason: status.reason ?? "read_only" } : status,
    );
    return (
      <Card>
        <Header icon={<Clock />} tone="caution" title={say(title)} detail={say(hint)} />
        <Actions>
          <MessageButton primary message={say(words.newLinkMessage)}>{say(words.newLink)}</MessageButton>
        </Actions>
      </Card>
    );
  }
  return (
    <Card>
      <Header icon={<Link />} title={say(words.connect)} detail={say(words.connectHint)} />
      <div className="flex flex-wrap items-center gap-x-4 gap-y-3">
        <LinkButton
          primary={!openedAt}
          href={data.authUrl}
          label={say(openedAt ? words.reopen : signIn)}
          onOpen={() => setOpenedAt(openedAt ?? now)}
        />
        {openedAt && live && (
          <Spinner>
            {say(words.waiting)}
            <span aria-hidden="true" className="tabular-nums">
              {say(words.seconds, { n: Math.round((now - openedAt) / 1000) })}
            </span>
          </Spinner>
        )}
      </div>
      {openedAt && !live && <Notice>{say(words.tellChat)}</Notice>}
    </Card>
  );
}

mount(invitation, ({ data }) => {
  if (data.status === "awaiting_approval") return <Approval data={data} />;
  if (data.status === "already_connected") return <Connected email={data.email} />;
  return (
    <Card>
      <Header icon={<SettingsCog />} title={say(words.inClient)} detail={say(words.inClientHint)} />
    </Card>
  );
});
