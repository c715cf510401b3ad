import io.attacca.Client;
import io.attacca.Job;
import io.attacca.JobContext;
import io.attacca.Schedule;
import io.attacca.Worker;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;

final class Nightly extends Job<Void, Integer, Long, Long> {
    Nightly() {
        super("java_nightly");
        size(60);
        schedule(new Schedule("0 2 * * *", "Europe/Paris", Schedule.YESTERDAY));
    }
    @Override public List<Integer> split(JobContext<Void> night) {
        return IntStream.rangeClosed(1, 30_000).boxed().toList();
    }
    @Override public Long process(JobContext<Void> night, List<Integer> sites) {
        return sites.stream().mapToLong(site -> site % 100).sum(); // stands in for reading each meter on night.partition()
    }
    @Override public Long reduce(JobContext<Void> night, Iterable<Long> shards) {
        return StreamSupport.stream(shards.spliterator(), false).reduce(0L, Long::sum);
    }

    public static void main(String[] args) throws InterruptedException {
        new Worker(new Client(args[0])).add(new Nightly()).run();
    }
}
