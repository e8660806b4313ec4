# Untested: written without a container engine. Build from the project's root:
#   docker build -f deploy/Dockerfile -t persense .
FROM python:3.13-slim
COPY . /src
RUN pip install --no-cache-dir /src && rm -r /src \
    && useradd --create-home persense && install -d -o persense -m 700 /data
USER persense
ENV PERSENSE_DATA_DIR=/data NUMBA_CACHE_DIR=/data/numba
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["persense"]
CMD ["serve", "--host", "0.0.0.0"]
