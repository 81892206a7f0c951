import { Input } from "@openai/apps-sdk-ui/components/Input";
import { type ReactNode, useEffect, useRef } from "react";
import { Notice } from "../shared/Notice.tsx";
import { sessionLapsed, signIn } from "./api/client.ts";
import { useObserved } from "./observable.ts";
import { Brand } from "./ui/Brand.tsx";
import { Field, Form, textOf } from "./ui/forms.tsx";
import { BOX } from "./ui/layout.tsx";

export function SignIn(): ReactNode {
  const lapsed = useObserved(sessionLapsed);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    document.title = "Sign in · Atelier";
    input.current?.focus();
  }, []);
  return (
    <main className="grid min-h-dvh grid-cols-1 place-items-center bg-surface-secondary p-4">
      <div className={`grid w-full max-w-sm grid-cols-1 gap-5 p-6 shadow-sm sm:p-8 ${BOX}`}>
        <Brand />
        <h1 className="heading-lg">Sign in to the console</h1>
        {lapsed && <Notice>Your session has ended. Sign in again to carry on.</Notice>}
        <Form block submit="Sign in" onSubmit={(fields) => signIn(textOf(fields, "token"))}>
          <Field
            label="Admin token"
            hint="The value of ATELIER_ADMIN_TOKEN. If you did not set one, it is in the admin-token file that the server named as it started."
          >
            {(control) => (
              <Input
                {...control}
                ref={input}
                required
                name="token"
                type="password"
                size="xl"
                autoComplete="current-password"
              />
            )}
          </Field>
        </Form>
      </div>
    </main>
  );
}
