import io.attacca.Client;
import io.attacca.Task;
import io.attacca.Worker;
import java.util.List;
import java.util.Map;

/** Does the benchmark's tasks with sdk/java. It takes the server and its number of slots. */
final class StepWorker {
    record Input(int n, List<Object> data) {
    }

    @Task("wide_step")
    Map<String, Integer> step(Input input) {
        return Map.of("n", input.n() + input.data().size());
    }

    public static void main(String[] args) throws InterruptedException {
        new Worker(new Client(args[0], null, null)).concurrency(Integer.parseInt(args[1])).add(new StepWorker()).run();
    }
}
