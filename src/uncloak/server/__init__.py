"""The HTTP server: Perspective's protocol, OpenAI's moderations, our own route, and the playground."""
