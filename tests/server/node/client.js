// node client.js DISCOVERY_URL KEY: calls the server as Google's own Node example does, and prints what came back.
const { google } = require("googleapis");

async function main(discoveryUrl, key) {
  const { comments } = await google.discoverAPI(discoveryUrl);
  const comment = { text: "😀 Hello. You are an 1d!0t." };
  const request = { comment, requestedAttributes: { TOXICITY: {} }, spanAnnotations: true };
  const suggestion = { comment, attributeScores: { TOXICITY: { summaryScore: { value: 1 } } }, clientToken: "c-1" };
  const failure = (error) => ({ message: error.message, status: error.status });
  const { data } = await comments.analyze({ key, resource: request });
  return {
    data,
    sentences: data.attributeScores.TOXICITY.spanScores.map(({ begin, end }) => comment.text.slice(begin, end)),
    withAuth: (await comments.analyze({ auth: key, requestBody: request })).data,
    suggested: (await comments.suggestscore({ key, resource: suggestion })).data,
    finnish: await comments.analyze({ key, resource: { ...request, languages: ["fi"] } }).catch(failure),
    wrongKey: await comments.analyze({ key: "wrong", resource: request }).catch(failure),
  };
}

main(...process.argv.slice(2)).then((results) => console.log(JSON.stringify(results)));
