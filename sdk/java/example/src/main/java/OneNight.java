import io.attacca.Client;
import io.attacca.Worker;

/** Runs one night at once, with a worker of its own. It takes the server and a date. */
final class OneNight {
    private OneNight() {
    }

    public static void main(String[] args) throws InterruptedException {
        var client = new Client(args[0]);
        var job = new Nightly();
        try (var worker = new Worker(client)) {
            worker.add(job).start();
            System.out.println(args[1] + ": 30000 sites used " + client.run(job, null, args[1]) + " kWh");
        }
    }
}
