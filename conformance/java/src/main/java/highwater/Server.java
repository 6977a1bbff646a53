package highwater;

/** Kafka itself, except that it tells the driver its metrics, and does not outlive it. */
public final class Server {
  private Server() {}

  public static void main(String[] args) {
    Thread listener = new Thread(Server::listen);
    listener.setDaemon(true);
    listener.start();
    kafka.Kafka.main(args);
  }

  private static void listen() {
    while (true) {
      Beans.report(Wire.read().get("metrics"));
    }
  }
}
