// Reads {warm, texts, disguised} as JSON. Prints the CPU seconds that matching `texts` takes, and what is flagged.
const { RegExpMatcher, englishDataset, englishRecommendedTransformers } = require("obscenity");

const { warm, texts, disguised } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const matcher = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });
const flags = (some) => some.map((text) => matcher.getAllMatches(text).length > 0);

flags(warm);
const start = process.cpuUsage();
const plain = flags(texts);
const { user, system } = process.cpuUsage(start);
console.log(JSON.stringify([(user + system) / 1e6, plain, flags(disguised)]));
