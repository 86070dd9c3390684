import moment from "moment";
import { generator } from "./input.js";

const { below, many } = generator(4);
const dates = many(700, () => `${1990 + below(40)}-0${1 + below(9)}-${10 + below(18)} ${10 + below(13)}:${10 + below(49)}`);

export function run() {
  const origin = moment.utc("2010-06-15T12:00:00Z");
  const describe = (text, index) => {
    const date = moment.utc(text, "YYYY-MM-DD HH:mm").add(index % 14, "months");
    return `${date.format("dddd, MMMM Do YYYY, h:mm a")} ${date.from(origin)} ${date.endOf("week").isoWeek()}`;
  };
  return dates.map(describe).join("\n");
}
