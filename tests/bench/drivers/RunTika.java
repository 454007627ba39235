import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import org.apache.tika.io.TikaInputStream;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.parser.AutoDetectParser;
import org.apache.tika.parser.ParseContext;
import org.apache.tika.parser.Parser;
import org.apache.tika.parser.microsoft.OfficeParserConfig;
import org.apache.tika.parser.pdf.PDFParserConfig;
import org.apache.tika.sax.BodyContentHandler;

/** Apache Tika behind the protocol of serve.py. The property "tuned" chooses its faster parsers. */
public final class RunTika {
    private static final Parser PARSER = new AutoDetectParser();
    private static final boolean TUNED = Boolean.getBoolean("tuned");

    public static void main(String[] arguments) throws IOException {
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (var replies = new FileOutputStream("/dev/fd/3");
                var pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors())) {
            for (String line; (line = requests.readLine()) != null; ) {
                String[] request = line.split(" ", 3);
                pool.submit(() -> {
                    try {
                        reply(replies, request[0] + " ok", read(Path.of(request[2])));
                    } catch (Throwable failure) {
                        reply(replies, request[0] + " failed", failure.toString());
                    }
                    return null;
                });
            }
        }
    }

    private static String read(Path path) throws Exception {
        var context = new ParseContext();
        if (TUNED) {
            var office = new OfficeParserConfig();
            office.setUseSAXDocxExtractor(true);
            office.setUseSAXPptxExtractor(true);
            context.set(OfficeParserConfig.class, office);
            var pdf = new PDFParserConfig();
            pdf.setOcrStrategy(PDFParserConfig.OCR_STRATEGY.NO_OCR);
            pdf.setExtractBookmarksText(false);
            context.set(PDFParserConfig.class, pdf);
        }
        var text = new BodyContentHandler(-1);
        var metadata = new Metadata();
        try (var file = TikaInputStream.get(path, metadata)) {
            PARSER.parse(file, text, metadata, context);
        }
        return text.toString();
    }

    private static void reply(OutputStream replies, String outcome, String text) throws IOException {
        byte[] payload = text.getBytes(StandardCharsets.UTF_8);
        synchronized (replies) {
            replies.write((outcome + " " + payload.length + "\n").getBytes(StandardCharsets.UTF_8));
            replies.write(payload);
        }
    }
}
