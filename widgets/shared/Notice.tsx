import type { ReactNode } from "react";

const TONES = {
  neutral: "bg-primary-surface",
  caution: "bg-caution-surface text-caution-surface",
  danger: "bg-danger-surface text-danger-surface",
};

interface NoticeProps {
  tone?: keyof typeof TONES;
  title?: string;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, children }: NoticeProps): ReactNode {
  return (
    <div
      role="status"
      className={`grid justify-items-start gap-1 rounded-xl px-3 py-2.5 text-sm ${TONES[tone]}`}
    >
      {title && <p className="font-semibold">{title}</p>}
      {children}
    </div>
  );
}
