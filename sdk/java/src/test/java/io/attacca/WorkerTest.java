package io.attacca;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
final class WorkerTest {
    @AutoClose
    private final FakeServer server = new FakeServer();

    record Order(int boxes, BigDecimal price) {
    }

    static class Base {
        @Task
        private static int inherited() {
            return 7;
        }

        @Task
        Object overridden() {
            return "old";
        }
    }

    static final class Tasks extends Base {
        @Task
        @Override
        String overridden() {
            return "new";
        }

        @Task("pack")
        Order same(Order order, TaskContext task) {
            return order;
        }

        @Task
        void interrupts() {
            Thread.currentThread().interrupt();
        }

        @Task
        void asserts() {
            throw new AssertionError("no");
        }

        @Task
        void wraps() {
            throw new CompletionException(new TerminalException("no such card"));
        }

        @Task
        Object unwritable() {
            return new Object();
        }

        @Task
        String huge(Order order) {
            return "x".repeat(order.boxes() << 20);
        }
    }

    /** Counts what it can read, and swallows the failure. */
    static final class Careless extends Job<Void, Order, Integer, Integer> {
        Careless() {
            super("careless");
        }

        @Override
        public List<Order> split(JobContext<Void> context) throws InterruptedException {
            return List.of(context.upstream("orders", Order.class));
        }

        @Override
        public Integer process(JobContext<Void> context, List<Order> items) {
            return items.get(0).boxes();
        }

        @Override
        public Integer reduce(JobContext<Void> context, Iterable<Integer> parts) {
            int sum = 0;
            try {
                for (int part : parts) {
                    sum += part;
                }
            } catch (RuntimeException e) {
                context.log(e.toString());
            }
            return sum;
        }
    }

    WorkerTest() throws IOException {
    }

    private static void assertResult(String want, JsonNode result) {
        String got = result.path("status").asText() + " " + result.path("reasonForIncompletion").asText() + result.path("outputData");
        assertTrue(got.startsWith(want), got);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        inherited  | {}                                    | COMPLETED {"result":7}
        overridden | {}                                    | COMPLETED {"result":"new"}
        pack       | {"boxes": 2, "price": 1.10, "x": 1}   | COMPLETED {"boxes":2,"price":1.10}
        pack       | {"boxes": 2.5}                        | FAILED_WITH_TERMINAL_ERROR read the input of pack
        interrupts | {}                                    | COMPLETED
        asserts    | {}                                    | FAILED java.lang.AssertionError: no
        wraps      | {}                                    | FAILED_WITH_TERMINAL_ERROR no such card
        unwritable | {}                                    | FAILED_WITH_TERMINAL_ERROR write the output
        huge       | {"boxes": 2}                          | FAILED_WITH_TERMINAL_ERROR the result was refused: POST /tasks: status 413
        huge       | {"boxes": 4}                          | FAILED_WITH_TERMINAL_ERROR the result was refused: POST /tasks: the connection
        """)
    void reportsWhatAMethodDid(String taskType, String input, String want) throws InterruptedException {
        assertResult(want, server.resultOf(new Tasks(), taskType, input));
    }

    @Test
    void itemsHaveTheJobsType() throws InterruptedException {
        assertResult("COMPLETED {\"result\":3}", server.resultOf(new Careless(), "careless_process", "{\"items\": [{\"boxes\": 3}]}"));
    }

    @Test
    void reduceCannotSucceedOnSomeOfTheParts() throws InterruptedException {
        server.on("/api/workflow/w/foreach/", call -> {
            String batches = call.getRequestURI().getQuery().contains("start=0") ? "{\"output\": {\"result\": 1}}" : "";
            FakeServer.reply(call, 200, "{\"succeeded\": 2, \"batches\": [" + batches + "]}");
        });
        assertResult("FAILED java.lang.IllegalStateException: the server lists 1 of the 2", server.resultOf(new Careless(), "careless_reduce", "{}"));
    }

    @Test
    void mistakesInSettingUpAreRefused() {
        var worker = new Worker(server.client());
        assertThrows(IllegalStateException.class, worker::start);
        assertThrows(IllegalArgumentException.class, () -> worker.add(Tasks.class));
        assertThrows(IllegalArgumentException.class, () -> worker.concurrency(0));
        assertThrows(IllegalArgumentException.class, () -> worker.add(new Careless()).add(new Careless()));
    }

    @Test
    void aJobIsTestedWithoutAServer() throws InterruptedException {
        var order = new Order(2, new BigDecimal("1.10"));
        var context = new JobContext<Void>(null, "2027-01-31", Map.of("orders", order));
        context.checkpoint(order);
        assertEquals(List.of(order), new Careless().split(context));
        assertEquals(order, context.restore(Order.class).orElseThrow());
        assertThrows(TerminalException.class, () -> context.upstream("ordres", Order.class));
    }
}
