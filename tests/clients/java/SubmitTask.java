import com.fasterxml.jackson.databind.ObjectMapper;
import docmesh.v1.TaskOuterClass.Task;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Sends a task for each object, which must be in the bucket already.
 *
 * <p>Usage: SubmitTask json|protobuf ORDER_KEY TASK_ID STORAGE_KEY [ORDER_KEY TASK_ID STORAGE_KEY]...
 */
public class SubmitTask {
  public static void main(String[] args) throws Exception {
    String topic = System.getenv().getOrDefault("DOCMESH_KAFKA_TOPICS_TASK", "doc-task");
    // The defaults are right: idempotent, acknowledged by all replicas, partitioned as the gateway does.
    Map<String, Object> settings = Map.of("bootstrap.servers", System.getenv("DOCMESH_KAFKA_BROKERS"));

    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer())) {
      for (int i = 1; i < args.length; i += 3) {
        String orderKey = args[i], taskId = args[i + 1], storageKey = args[i + 2];
        byte[] task =
            switch (args[0]) {
              case "json" -> new ObjectMapper()
                  .writeValueAsBytes(Map.of("taskId", taskId, "storageKey", storageKey, "orderKey", orderKey));
              case "protobuf" -> Task.newBuilder()
                  .setTaskId(taskId).setStorageKey(storageKey).setOrderKey(orderKey).build().toByteArray();
              default -> throw new IllegalArgumentException("the format is json or protobuf");
            };
        // The task is safe once get() returns. If it throws, send it again: a duplicate is dropped.
        var sent = producer.send(new ProducerRecord<>(topic, orderKey, task)).get();
        System.out.println(taskId + " went to partition " + sent.partition());
      }
    }
  }
}
