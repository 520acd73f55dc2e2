// NOT RUN: this file has never been compiled or tried in Unity.
// Add it to a GameObject and connect onGesture in the Inspector. WebGL builds have no ClientWebSocket.
using System;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using UnityEngine;
using UnityEngine.Events;

public class HandcueGestures : MonoBehaviour
{
    public string url = "ws://localhost:8722";
    public UnityEvent<string> onGesture = new UnityEvent<string>();

    [Serializable]
    class Message
    {
        public string type, label, epoch, message;
        public long id, after;
    }

    CancellationTokenSource running;
    string epoch;
    long after;

    // Unity continues each await on the main thread, so listeners may touch the scene.
    async void OnEnable()
    {
        running = new CancellationTokenSource();
        var stop = running.Token;
        while (!stop.IsCancellationRequested)
        {
            try { await Listen(stop); }
            catch (WebSocketException error) { Debug.LogWarning("handcue: " + error.Message); }
            catch (OperationCanceledException) { return; }
            await Task.Delay(1000);
        }
    }

    void OnDisable() => running.Cancel();

    async Task Listen(CancellationToken stop)
    {
        var resume = epoch == null ? "" : $"&epoch={epoch}&after={after}";
        using var socket = new ClientWebSocket();
        using var text = new MemoryStream();
        var buffer = new byte[4096];
        await socket.ConnectAsync(new Uri($"{url}/v1/events?types=gesture{resume}"), stop);
        while (true)
        {
            var part = await socket.ReceiveAsync(new ArraySegment<byte>(buffer), stop);
            if (part.MessageType == WebSocketMessageType.Close) return;
            text.Write(buffer, 0, part.Count);
            if (!part.EndOfMessage) continue;
            Handle(JsonUtility.FromJson<Message>(Encoding.UTF8.GetString(text.ToArray())));
            text.SetLength(0);
        }
    }

    void Handle(Message received)
    {
        switch (received.type)
        {
            case "hello": epoch = received.epoch; after = received.after; break;
            case "gesture": after = received.id; onGesture.Invoke(received.label); break;
            case "gap": Debug.LogWarning("handcue: gestures may have been missed"); break;
            case "error": Debug.LogWarning("handcue: " + received.message); break;
        }
    }
}
