package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs {@code highwater serve} for one test. Copy this file into your own tests. */
final class Highwater implements AutoCloseable {
  record Verdict(int exitCode, String report) {}

  private final Process process;
  private final String bootstrapServers;

  /** Starts a cluster on free ports, which {@code script} sets up. */
  Highwater(String script, String... flags) throws IOException {
    Path file = Files.writeString(Files.createTempFile("cluster", ".hw"), script);
    String program = System.getenv().getOrDefault("HIGHWATER", "highwater");
    var command = new ArrayList<>(List.of(program, "serve", file.toString(), "--port", "0"));
    command.addAll(List.of(flags));
    try {
      process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      bootstrapServers = readLine().replace("bootstrap.servers=", "");
    } finally {
      Files.delete(file);
    }
  }

  String bootstrapServers() {
    return bootstrapServers;
  }

  /** Returns once these script lines have run, with what they printed. */
  List<String> run(String... lines) throws IOException {
    process.outputWriter(UTF_8).append(String.join("\n", lines)).append("\nsay done\n").flush();
    List<String> printed = new ArrayList<>();
    for (String line = readLine(); !line.equals("done"); line = readLine()) {
      printed.add(line);
    }
    return printed;
  }

  String fact(String query) throws IOException {
    // The script's own lines may have printed something before it.
    var lines = run("print " + query);
    return lines.get(lines.size() - 1).replace(query + " = ", "");
  }

  Verdict stop() throws InterruptedException {
    // Process.destroy would also close the stream that the report comes on.
    process.toHandle().destroy();
    String report = process.inputReader(UTF_8).lines().collect(joining("\n"));
    return new Verdict(process.waitFor(), report);
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  private String readLine() throws IOException {
    String line = process.inputReader(UTF_8).readLine();
    if (line == null) {
      throw new IOException("highwater has ended; its standard error says why");
    }
    return line;
  }
}
