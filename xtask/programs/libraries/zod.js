import { z } from "zod";
import { records } from "./input.js";

const users = records(4000);

export function run() {
  const schema = z.object({
    id: z.number().int().nonnegative(),
    name: z.string().min(3).toUpperCase(),
    email: z.email(),
    active: z.boolean(),
    price: z.number().max(950),
    tags: z.array(z.string()).max(3),
    address: z.object({ street: z.string(), zip: z.string().regex(/^\d{5}$/) }),
  });
  const results = users.map((user) => schema.safeParse(user));
  return results.map((result) => (result.success ? result.data.name : result.error.issues[0].message)).join();
}
