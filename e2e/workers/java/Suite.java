import com.fasterxml.jackson.databind.JsonNode;
import io.attacca.Client;
import io.attacca.Job;
import io.attacca.JobContext;
import io.attacca.Schedule;
import io.attacca.Task;
import io.attacca.TaskContext;
import io.attacca.TerminalException;
import io.attacca.Worker;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The program that the README in the folder above describes. */
final class Suite {
    record Echo(JsonNode value) {
    }

    record Probe(String log, Map<String, Object> save, String began, long spinMillis, String until, String stopped, boolean anyway, String fail,
            boolean terminal, String credential, String copy, int times, int bytes) {
    }

    record Text(String text) {
    }

    static final class Letters extends Job<Text, String, String, String> {
        Letters() {
            super("letters");
            size(number("JOB_SIZE", 2));
            toleratedFailures(1);
            setting("JOB_CRON").ifPresent(cron -> schedule(new Schedule(cron, "Europe/Paris", Schedule.YESTERDAY).param(new Text(Schedule.TODAY))));
        }

        @Override
        public List<String> split(JobContext<Text> context) {
            return context.param().text().codePoints().mapToObj(Character::toString).toList();
        }

        @Override
        public String process(JobContext<Text> context, List<String> items) {
            if (items.contains("!")) {
                throw new TerminalException("too loud");
            }
            return String.join("", items).toUpperCase(Locale.ROOT);
        }

        @Override
        public String reduce(JobContext<Text> context, Iterable<String> parts) {
            return String.join(" ", parts);
        }
    }

    static final class Revenue extends Job<Void, Long, Long, Long> {
        Revenue() {
            super("revenue");
            size(2);
            lease(Duration.ofSeconds(3));
            attempts(10);
            schedule(new Schedule("0 2 * * *", "UTC", Schedule.YESTERDAY));
            upstream("orders");
        }

        @Override
        public List<Long> split(JobContext<Void> context) throws InterruptedException {
            long n = context.upstream("orders", Long.class);
            return List.of(n, n + 1, n + 2, n + 3);
        }

        @Override
        public Long process(JobContext<Void> context, List<Long> items) throws InterruptedException {
            Thread.sleep(20);
            return reduce(context, items);
        }

        @Override
        public Long reduce(JobContext<Void> context, Iterable<Long> parts) {
            long sum = 0;
            for (long part : parts) {
                sum += part;
            }
            return sum;
        }
    }

    @Task(attempts = 2)
    JsonNode echo(Echo input) {
        return input.value();
    }

    @Task
    Map<String, Object> probe(TaskContext task, Probe input) throws IOException, InterruptedException {
        Optional<JsonNode> checkpoint = task.restore(JsonNode.class);
        if (checkpoint.isPresent()) {
            return Map.of("resumed", checkpoint.get());
        }
        Optional.ofNullable(input.log()).ifPresent(task::log);
        Optional.ofNullable(input.save()).ifPresent(task::checkpoint);
        touch(input.began());
        long spinUntil = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(input.spinMillis());
        while (System.nanoTime() - spinUntil < 0) {
            Thread.onSpinWait();
        }
        awaitRelease(input);
        if (input.fail() != null) {
            throw input.terminal() ? new TerminalException(input.fail()) : new IllegalStateException(input.fail());
        }
        if (input.copy() != null) {
            var copies = new ArrayList<InputStream>();
            while (copies.size() < input.times()) {
                copies.add(task.openFile(input.copy()));
            }
            try (var content = new SequenceInputStream(Collections.enumeration(copies))) {
                return Map.of("handle", task.writeFile("copy.bin", null, content));
            }
        }
        if (input.credential() != null) {
            return Map.of("value", task.runtimeMetadata(input.credential()));
        }
        if (input.bytes() > 0) {
            return Map.of("text", "x".repeat(input.bytes()));
        }
        return Map.of("traceId", task.traceId(), "idempotencyKey", task.idempotencyKey(), "partition", task.partition());
    }

    private static void awaitRelease(Probe input) throws IOException, InterruptedException {
        try {
            while (input.until() != null && !Files.exists(Path.of(input.until()))) {
                Thread.sleep(10);
            }
        } catch (InterruptedException e) {
            touch(input.stopped());
            if (!input.anyway()) {
                throw e;
            }
        }
    }

    private static void touch(String path) throws IOException {
        if (path != null) {
            Files.writeString(Path.of(path), "");
        }
    }

    private static Optional<String> setting(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
    }

    private static int number(String name, int absent) {
        return setting(name).map(Integer::valueOf).orElse(absent);
    }

    private static Worker worker(Client client) {
        var worker = new Worker(client).concurrency(number("WORKER_CONCURRENCY", 4)).grace(Duration.ofMillis(number("WORKER_GRACE_MS", 200)));
        setting("WORKER_ID").ifPresent(worker::id);
        return worker;
    }

    private static void answer(Client client, String workflow) throws InterruptedException {
        for (var approval : client.approvals(true, workflow, 0, 100)) {
            if ("reject".equals(approval.title())) {
                client.reject(approval.taskId(), "not " + approval.assignees().get(0));
            } else {
                client.approve(approval.taskId(), approval.input());
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        var client = new Client();
        switch (args[0]) {
            case "work" -> worker(client).add(new Suite()).add(new Letters()).run();
            case "diamond" -> worker(client).add(new Revenue()).run();
            case "deploy" -> client.deploy(new Letters());
            case "run" -> System.out.println(client.run(new Letters(), new Text(args[1]), args[2]));
            case "redo" -> client.redo(new Letters(), args[1], true).forEach(redone -> System.out.println(redone.runId()));
            case "answer" -> answer(client, args[1]);
            case "cancel" -> client.cancel(args[1], args[2]);
            case "compensate" -> client.compensate(args[1], List.of(args).subList(2, args.length).toArray(String[]::new));
            default -> throw new IllegalArgumentException("no such command: " + args[0]);
        }
    }
}
