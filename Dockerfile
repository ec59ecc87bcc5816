FROM python:3.14-slim

RUN useradd --create-home --uid 1000 tagvine && install -d -o tagvine /data
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

USER tagvine
WORKDIR /data
ENV TAGVINE_DATA_DIR=/data TAGVINE_LOG_FORMAT=json PYTHONUNBUFFERED=1
RUN python -m common.language.encoder

VOLUME /data
EXPOSE 8000
ENTRYPOINT ["tagvine"]
CMD ["start", "--host", "0.0.0.0"]
