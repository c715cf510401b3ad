package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/** Gives the answers that a real server cannot be made to, such as a proxy's. e2e/workers has the tests against a real one. */
final class FakeServer implements AutoCloseable {
    private static final int CUT_BYTES = 3 << 20;

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final BlockingQueue<String> tasks = new LinkedBlockingQueue<>();
    private final BlockingQueue<JsonNode> results = new LinkedBlockingQueue<>();

    interface Route {
        void serve(HttpExchange call) throws IOException, InterruptedException;
    }

    FakeServer() throws IOException {
        server.setExecutor(threads);
        on("/", call -> reply(call, 200, "{}"));
        on("/api/tasks/exchange", this::exchange);
        server.start();
    }

    String address() {
        return "http://localhost:" + server.getAddress().getPort();
    }

    Client client() {
        return new Client(address(), null, null);
    }

    void on(String prefix, Route route) {
        server.createContext(prefix, call -> {
            try {
                route.serve(call);
            } catch (InterruptedException e) {
                call.close();
            }
        });
    }

    static JsonNode body(HttpExchange call) throws IOException {
        return Json.MAPPER.readTree(call.getRequestBody());
    }

    static void reply(HttpExchange call, int status, String body) throws IOException {
        byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
        call.sendResponseHeaders(status, bytes.length);
        call.getResponseBody().write(bytes);
        call.close();
    }

    /** Hands a worker one task, and returns its result. One of over 1 MB is refused, and one of 3 MB is cut off. */
    JsonNode resultOf(Object work, String taskType, String input) throws InterruptedException {
        on("/api/tasks", call -> {
            if ("/api/tasks".equals(call.getRequestURI().getPath())) {
                byte[] result = call.getRequestBody().readNBytes(CUT_BYTES);
                if (result.length == CUT_BYTES) {
                    call.close();
                    return;
                }
                if (result.length > 1 << 20) {
                    reply(call, 413, "<html>");
                    return;
                }
                results.add(Json.MAPPER.readTree(result));
            }
            reply(call, 200, "{\"continue\": true}");
        });
        tasks.add("""
            {"taskId": "t", "workflowInstanceId": "w", "responseTimeoutSeconds": 1, "taskType": "%s", "inputData": %s}""".formatted(taskType, input));
        try (var worker = new Worker(client())) {
            worker.add(work).start();
            return results.take();
        }
    }

    private void exchange(HttpExchange call) throws IOException {
        JsonNode request = body(call);
        request.path("results").forEach(results::add);
        String task = request.has("slots") ? tasks.poll() : null;
        reply(call, 200, "{\"results\": [{}], \"tasks\": [" + (task == null ? "" : task) + "]}");
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
