<?php

declare(strict_types=1);

namespace SameBits\Tests;

final class ExampleTest extends TestCase
{
    public function testTheSearchPageBehindNginx(): void
    {
        $minilm = Fixtures::expected('minilm');
        $probe = stream_socket_server('tcp://127.0.0.1:0');
        $address = stream_socket_get_name($probe, false);
        fclose($probe);
        $script = Fixtures::ROOT . '/examples/php-search/serve.sh';
        $command = [$script, Fixtures::EXTENSION, $minilm['folder'], explode(':', $address)[1]];
        $server = proc_open($command, [1 => ['pipe', 'w']], $pipes);
        $lenient = stream_context_create(['http' => ['ignore_errors' => true]]);
        $search = fn ($q) => file_get_contents("http://$address/?" . http_build_query(['q' => $q]), context: $lenient);
        try {
            $this->assertSame("Serving http://$address/\n", fgets($pipes[1]));
            $first = '/<ol>\s*<li>If something arrives broken/';
            $this->assertMatchesRegularExpression($first, $search('my vase came smashed'));
            $this->assertStringContainsString($minilm['digest'], $search(Fixtures::expected('sentence')));
            $this->assertStringNotContainsString('<script>', $search('"><script>alert(1)</script>'));
            $this->assertStringContainsString('UTF-8', $search("\xff"));
            $this->assertStringContainsString('256', $search(str_repeat('a ', 300)));
            $this->assertStringNotContainsString('<ol>', $search(['a list']));
        } finally {
            proc_terminate($server);
            proc_close($server);
        }
    }
}
