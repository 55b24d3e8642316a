package dev.lifeboat.core.operations.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookServiceTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            https://hc-ping.com/ID,                                0, https://hc-ping.com/ID
            https://hc-ping.com/ID/,                               3, https://hc-ping.com/ID/3
            https://hc-ping.com/a-ping-key/nightly?create=1,       6, https://hc-ping.com/a-ping-key/nightly/6?create=1
            https://hc-ping.com/ID/log,                            1, https://hc-ping.com/ID/log
            https://checks.test/ping/aaaaaaaaaaaaaaaaaaaaaa/night, 1, https://checks.test/ping/aaaaaaaaaaaaaaaaaaaaaa/night/1
            https://chat.test/hooks/ID,                            1, https://chat.test/hooks/ID
            """)
    void onlyHealthchecksGetsTheExitCodeInItsPath(String given, int exitCode, String called) {
        URI address = withId(given);
        assertThat(WebhookService.at(address).addresses(address, exitCode)).containsExactly(withId(called));
    }

    private static URI withId(String url) {
        return URI.create(url.replace("ID", "5f0c1d6e-8a3b-4c7d-9e21-0b6a4f3d2c10"));
    }
}
