import Decimal from "decimal.js";

Decimal.set({ precision: 60 });

export function run() {
  const results = [];
  for (let n = 2; n < 30; n++) {
    const x = new Decimal(n).div(7);
    results.push(x.sqrt().plus(x.ln()).times(x.sin()).pow(3).toString());
  }
  return results.join();
}
