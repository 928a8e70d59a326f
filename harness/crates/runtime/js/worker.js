// The main loop of an engine that runs outside samerun. A script from `hosts/` comes before it.
// The first line that it reads lists the scripts to evaluate, and each later one is an order.
void __samerunHost(async (host) => {
  "use strict";

  const { parse } = JSON;
  Reflect.deleteProperty(globalThis, "__samerunHost");
  const say = (/** @type {string} */ line) => host.writeLine(`@samerun ${line}`);
  // Taken before the stand-in clock is in place.
  const { now } = Date;
  const greeting = host.readLine();
  if (greeting === null) return;
  try {
    for (const script of parse(greeting)) host.evaluate(script);
  } catch (error) {
    say(String(error).replace(/[^ -~]+/g, " "));
    return;
  }
  const carryOut = __samerun.driver(host, say, now);
  say("ready");
  for (let line = host.readLine(); line !== null; line = host.readLine()) await carryOut(parse(line));
});
