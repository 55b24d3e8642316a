package dev.lifeboat.core.storage.azure;

import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.HttpPipelineSyncPolicy;
import dev.lifeboat.core.storage.Network;

/** Notes how requests for tokens end. The SDK's errors drop the status, and so cannot tell an outage from a refusal. */
final class TokenServiceWatch extends HttpPipelineSyncPolicy {
    private volatile boolean down;

    /** Whether the last request got no answer, or one that another attempt may better. */
    boolean isDown() {
        return down;
    }

    @Override
    protected void beforeSendingRequest(HttpPipelineCallContext context) {
        down = true;
    }

    @Override
    protected HttpResponse afterReceivedResponse(HttpPipelineCallContext context, HttpResponse response) {
        down = Network.isTransient(response.getStatusCode());
        return response;
    }
}
