import { Copy } from "@openai/apps-sdk-ui/components/Icon";
import { Actions, Card, Header, LinkButton } from "../kit/Card.tsx";
import { phrases, say } from "../kit/language.ts";
import { mount } from "../kit/mount.tsx";
import { common } from "../kit/words.ts";
import { boothCopy } from "./schema.ts";

const words = phrases({
  duplicated: ["Booth duplicated", "Booth diduplikasi", "Fotomatón duplicado", "已复制拍照亭"],
  source: ["Copied from {title}", "Disalin dari {title}", "Copia de {title}", "复制自 {title}"],
});

mount(boothCopy, ({ data: { title, copiedFrom, dashboardUrl } }) => (
  <Card href={dashboardUrl}>
    <Header
      icon={<Copy />}
      tone="success"
      kind={title && say(words.duplicated)}
      title={title ?? say(words.duplicated)}
      detail={copiedFrom?.title && say(words.source, { title: copiedFrom.title })}
    />
    <Actions>
      <LinkButton primary href={dashboardUrl} label={say(common.dashboard)} />
    </Actions>
  </Card>
));
