import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.security.MessageDigest;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.tika.io.TikaInputStream;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.metadata.TikaCoreProperties;
import org.apache.tika.parser.AutoDetectParser;
import org.apache.tika.parser.ParseContext;
import org.apache.tika.parser.Parser;
import org.apache.tika.parser.microsoft.OfficeParserConfig;
import org.apache.tika.parser.ocr.TesseractOCRConfig;
import org.apache.tika.parser.pdf.PDFParserConfig;
import org.apache.tika.sax.BodyContentHandler;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * The usual design, as docmesh's peer in a burst: one consumer, a pool of workers that download and parse with Tika
 * and Tesseract, and batched inserts. It commits a message only once its row is stored, and stops at any error.
 * Arguments: the topic, the number of workers, and the JDBC URL.
 */
public final class Consumer {
  private static final int MOST_HELD = 2000;
  private static final int BATCH = 500;

  private record Row(TopicPartition partition, long offset, String id, String key, String sha256, String type, String text) {}

  private final ObjectMapper json = new ObjectMapper();
  private final Parser parser = new AutoDetectParser();
  private final S3Client store = S3Client.builder()
      .endpointOverride(URI.create(System.getenv("DOCMESH_S3_ENDPOINT"))).forcePathStyle(true)
      .region(Region.of(System.getenv("AWS_REGION"))).credentialsProvider(EnvironmentVariableCredentialsProvider.create())
      .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED).build();
  private final BlockingQueue<Future<Row>> held = new LinkedBlockingQueue<>(MOST_HELD);
  private final Map<TopicPartition, OffsetAndMetadata> stored = new ConcurrentHashMap<>();

  public static void main(String[] args) {
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    Consumer consumer = new Consumer();
    new Thread(() -> consumer.insert(args[2])).start();
    consumer.poll(args[0], Executors.newFixedThreadPool(Integer.parseInt(args[1])));
  }

  private void poll(String topic, ExecutorService workers) {
    Map<String, Object> settings = Map.of("bootstrap.servers", System.getenv("DOCMESH_KAFKA_BROKERS"), "group.id", topic,
        "enable.auto.commit", false, "auto.offset.reset", "earliest", "enable.metrics.push", false,
        "max.poll.interval.ms", 3_600_000);
    try (var kafka = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      kafka.subscribe(List.of(topic));
      Map<TopicPartition, OffsetAndMetadata> committed = Map.of();
      while (true) {
        for (var message : kafka.poll(Duration.ofSeconds(1))) {
          held.put(workers.submit(() -> read(message)));
        }
        if (!committed.equals(stored)) {
          committed = Map.copyOf(stored);
          kafka.commitAsync(committed, null);
        }
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private Row read(ConsumerRecord<byte[], byte[]> message) throws Exception {
    JsonNode task = json.readTree(message.value());
    String key = task.get("storageKey").asText();
    byte[] file = store.getObjectAsBytes(get -> get.bucket(System.getenv("DOCMESH_S3_BUCKET")).key(key)).asByteArrayUnsafe();
    String sha256 = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(file));
    if (!sha256.equals(task.get("sha256").asText())) {
      throw new IllegalStateException(key + " has another hash");
    }
    Metadata metadata = new Metadata();
    metadata.set(TikaCoreProperties.RESOURCE_NAME_KEY, key);
    BodyContentHandler text = new BodyContentHandler(-1);
    try (TikaInputStream input = TikaInputStream.get(file)) {
      parser.parse(input, text, metadata, tuning(key));
    }
    return new Row(new TopicPartition(message.topic(), message.partition()), message.offset(), task.get("taskId").asText(),
        key, sha256, metadata.get(Metadata.CONTENT_TYPE), text.toString().replace("\0", ""));
  }

  private static ParseContext tuning(String key) {
    // One language is Tesseract at its fastest, so the file's name tells it which.
    TesseractOCRConfig ocr = new TesseractOCRConfig();
    ocr.setLanguage(key.contains("-zh.") ? "chi_sim" : key.contains("-en.") ? "eng" : "chi_sim+eng");
    ocr.setPageSegMode("3"); // Tika's default adds a pass for orientation.
    ocr.setTimeoutSeconds(3600);
    PDFParserConfig pdf = new PDFParserConfig();
    pdf.setOcrStrategy(PDFParserConfig.OCR_STRATEGY.AUTO);
    pdf.setOcrDPI(200);
    OfficeParserConfig office = new OfficeParserConfig();
    office.setUseSAXDocxExtractor(true);
    ParseContext context = new ParseContext();
    context.set(TesseractOCRConfig.class, ocr);
    context.set(PDFParserConfig.class, pdf);
    context.set(OfficeParserConfig.class, office);
    return context;
  }

  /** Stores rows in the order of their messages, with as many in one transaction as a short wait brings. */
  private void insert(String url) {
    try (Connection database = DriverManager.getConnection(url + "&reWriteBatchedInserts=true");
        PreparedStatement insert = database.prepareStatement(
            "INSERT INTO peer_result (task_id, storage_key, sha256, type, text) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")) {
      database.setAutoCommit(false);
      while (true) {
        Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
        Future<Row> work = held.take();
        long until = System.nanoTime() + Duration.ofMillis(100).toNanos();
        for (int rows = 1; work != null; rows++) {
          Row row = work.get();
          insert.setString(1, row.id());
          insert.setString(2, row.key());
          insert.setString(3, row.sha256());
          insert.setString(4, row.type());
          insert.setString(5, row.text());
          insert.addBatch();
          next.put(row.partition(), new OffsetAndMetadata(row.offset() + 1));
          work = rows < BATCH && System.nanoTime() < until ? held.poll() : null;
        }
        insert.executeBatch();
        database.commit();
        stored.putAll(next);
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
