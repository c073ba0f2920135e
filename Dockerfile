# The source holds the models, so it stays behind in the first stage.
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/uncloak && /opt/uncloak/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
COPY --from=build /opt/uncloak /opt/uncloak
ENV PATH=/opt/uncloak/bin:$PATH UNCLOAK_HOST=0.0.0.0
USER nobody
EXPOSE 8000
ENTRYPOINT ["uncloak", "serve"]
