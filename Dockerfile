# CI has no Docker engine and does not build this, so it does no more than the plain install.
FROM python:3.11-slim
COPY . /source
RUN pip install --no-cache-dir /source
USER nobody
ENV UNCLOAK_HOST=0.0.0.0
EXPOSE 8000
ENTRYPOINT ["uncloak", "serve"]
