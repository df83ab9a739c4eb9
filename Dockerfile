# docker build -t videoproc .
# docker run --rm --user "$(id -u)" -v "$PWD/matches:/videos:ro" -v "$PWD/out:/out" videoproc
FROM python:3.11-slim

COPY pyproject.toml README.md LICENSE NOTICE.md /src/
COPY videoproc /src/videoproc
RUN pip install --no-cache-dir /src && rm -r /src \
    && useradd --create-home analyst && install -d -o analyst /out

USER analyst
ENTRYPOINT ["videoproc"]
CMD ["analyze", "/videos", "-o", "/out"]
