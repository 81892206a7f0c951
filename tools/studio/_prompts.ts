import type { Prompt } from "../_toolset.ts";

function workflow(about: Omit<Prompt, "text" | "arguments">, asks: string, steps: string[]): Prompt {
  return {
    ...about,
    arguments: [{ name: "request", description: asks }],
    text: ({ request }) =>
      [
        request?.trim() ? `My request: ${request.trim()}` : about.description,
        "",
        "Work this way:",
        ...steps.map((step) => `- ${step}`),
      ].join("\n"),
  };
}

export const prompts = [
  workflow(
    {
      name: "getting-started",
      title: "Get started with Dreambooth",
      description: "Explain Dreambooth, its hardware and its set-up from the documentation.",
    },
    "What you want to know.",
    [
      "Look each question up with search_docs and link the pages you used. This needs no account, so do not ask for one.",
      "If the documentation is silent, say so. For Dreambooth's own plans give the link, and quote no prices.",
      "Only when I ask about my own booths or money, call connect_account, once, and do what its message says.",
    ],
  ),
  workflow(
    {
      name: "booth-performance-review",
      title: "Review booth performance",
      description: "Review how my booths did over a period, and what stands out.",
    },
    "Which booths, and which period.",
    [
      "Fix the dates and state them. Get booth ids from list_projects.",
      "Count each booth's sessions with get_sessions (its total), and read get_revenue_summary for the same dates.",
      "Revenue is the whole account's. Never present it as one booth's, or share it out; link the booth's dashboard.",
      "Use get_fleet_status or get_project when a booth is unexpectedly quiet.",
      "Open with what changed or looks wrong: a silent booth, sessions with no media, guests who paid but did not finish.",
      "Keep each currency apart.",
    ],
  ),
  workflow(
    {
      name: "revenue-and-earnings",
      title: "Explain earnings and payouts",
      description: "Tell me what I earned, what was paid out, or what credits I have.",
    },
    "The question, with its period.",
    [
      "For earnings use get_revenue_summary. Give AI effect revenue as a line of its own, since revenue excludes it.",
      "For payouts, refunds and fees use get_wallet_transactions. It has no cash or vouchers, so it is not earnings.",
      "For a spreadsheet use export_report, and pass on its path or link.",
      "For credits use get_credits. They buy AI effects and are not money.",
      "Report Studio's figures as they are, one currency at a time. An absent figure is unknown.",
      "No tool moves money: send me to the dashboard to withdraw or refund.",
    ],
  ),
  workflow(
    {
      name: "booth-troubleshooting",
      title: "Troubleshoot a booth",
      description: "Find out what is wrong with a booth and what to try.",
    },
    "The booth, and what you see.",
    [
      "Begin with search_docs and offer only steps that it documents.",
      "Then read the booth's devices with get_project. One that was closed on purpose, or is idle, is not faulty.",
      "For missing photos check get_gallery_stats; for payments, get_sessions with a status filter.",
      "You cannot change a device from here, so do not suggest that you have.",
      "Refer broken hardware and missing money to Dreambooth's support.",
    ],
  ),
  workflow(
    {
      name: "creating-filters-and-booths",
      title: "Create a filter, frame or booth",
      description: "Design a filter, a frame or a whole booth with me, and create it once I agree.",
    },
    "What to make, with its occasion, style and colours.",
    [
      "Filter: preview_filter until I like it, then create_filter.",
      "Frame: start_frame, check_generation, refine_frame if I ask, then save_frame.",
      "Booth: start_booth, check_generation, then update_booth_draft (free) or refine_booth (limited) if I ask. " +
      "Confirm the title and link, then create_booth with the ids of any frames and filters I want on it.",
      "Copy: list_projects, then duplicate_project.",
      "Get my agreement before anything is created or drawn. Nothing can be deleted from here.",
      "When an outcome is unknown, look before you repeat. Tell me of every refusal, rejected field or item not attached.",
    ],
  ),
];
