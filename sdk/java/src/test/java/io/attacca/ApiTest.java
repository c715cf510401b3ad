package io.attacca;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
final class ApiTest {
    @AutoClose
    private final FakeServer server = new FakeServer();

    ApiTest() throws IOException {
    }

    @ParameterizedTest
    @CsvSource({
        "'', , /api", "/api/, , /api", "/flows, shop, /flows/ns/shop/api", "/api, shop, /ns/shop/api", "/ns/bank, shop, /ns/shop/api",
        "/ns/bank/api, , /ns/bank/api", "/ns/api, , /ns/api/api", "/ns/api/api, , /ns/api/api", "'', ../x, /ns/%2E%2E%2Fx/api",
    })
    void findsTheRootOfTheApi(String path, String namespace, String want) throws InterruptedException {
        var root = new StringBuffer();
        server.on(URI.create(want).getPath(), call -> {
            root.append(call.getRequestURI().getRawPath());
            FakeServer.reply(call, 200, "{}");
        });
        new Api(server.address() + path, null, namespace).get("/x");
        assertEquals(want + "/x", root.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "h:1", "postgres://ada:secret@h", "http://ada:secret@h", "http://h?secret", "http://secret h"})
    void refusesAnAddressWithoutRepeatingIt(String address) {
        assertFalse(assertThrows(IllegalArgumentException.class, () -> new Client(address, null, null)).getMessage().contains("secret"));
    }

    @Test
    void onlyThePreviewOfAnUpgradeIsADryRun() throws InterruptedException {
        server.on("/api/workflow/r1/upgrade", call -> FakeServer.reply(call, 200,
                "{\"from\": 1, \"to\": 2, \"passed\": [\"dry " + FakeServer.body(call).path("dryRun") + "\"]}"));
        assertEquals(new Client.Upgraded(1, 2, List.of("dry true")), server.client().previewUpgrade("r1", 2));
        assertEquals(new Client.Upgraded(1, 2, List.of("dry false")), server.client().upgrade("r1", 2));
    }

    @Test
    void aReplyThatStallsTimesOut() {
        server.on("/api/stall", call -> {
            call.sendResponseHeaders(200, 10);
            call.getResponseBody().write('{');
            call.getResponseBody().flush();
        });
        assertTrue(assertThrows(ApiException.class, () -> server.client().api().post("/stall", Json.object(), Duration.ofMillis(500))).unavailable());
    }

    @Test
    void aCallThatMayHaveTakenEffectIsNotRepeated() {
        var calls = new AtomicInteger();
        server.on("/api/workflow/w/retry", call -> {
            boolean first = calls.incrementAndGet() == 1;
            FakeServer.reply(call, first ? 429 : 504, first ? "{\"message\": \"busy\", \"retryable\": true}" : "<html>");
        });
        assertEquals(504, assertThrows(ApiException.class, () -> server.client().retry("w")).status());
        assertEquals(2, calls.get());
    }
}
