<?php

declare(strict_types=1);

namespace SameBits\Tests;

/** A real php-fpm on a socket of its own, and a FastCGI client for tests/php/pages. */
final class Fpm
{
    private $process;
    private string $folder;

    public function __construct(private int $workers, array $settings = [])
    {
        $this->folder = Fixtures::scratch();
        file_put_contents("$this->folder/fpm.conf", <<<CONF
            [global]
            error_log = $this->folder/log
            [test]
            listen = $this->folder/socket
            pm = static
            pm.max_children = $workers
            CONF);
        $command = Fixtures::php($settings + ['zend_extension' => 'opcache', 'html_errors' => 0]);
        $command[0] = '/usr/sbin/php-fpm' . PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION;
        $log = ['file', "$this->folder/log", 'a'];
        array_push($command, '-F', '-R', '-y', "$this->folder/fpm.conf");
        $this->process = proc_open($command, [1 => $log, 2 => $log], $pipes);
        for ($tries = 0; count($this->workers()) < $workers; $tries++) {
            if ($tries > 6000 || !proc_get_status($this->process)['running']) {
                throw new \RuntimeException("php-fpm did not start:\n" . $this->log());
            }
            usleep(10000);
        }
    }

    public function __destruct()
    {
        proc_terminate($this->process);
        proc_close($this->process);
    }

    public function log(): string
    {
        return file_get_contents("$this->folder/log");
    }

    public function master(): int
    {
        return proc_get_status($this->process)['pid'];
    }

    public function workers(): array
    {
        $pattern = '/^(\d+) \(.*\) [^Z] ' . $this->master() . ' /';
        $pids = [];
        foreach (glob('/proc/[0-9]*/stat') as $file) {
            if (preg_match($pattern, (string) @file_get_contents($file), $found)) {
                $pids[] = (int) $found[1];
            }
        }
        return $pids;
    }

    /** A line of /proc/PID/smaps_rollup, such as Rss or Pss, in KiB. */
    public static function memory(int $pid, string $kind): int
    {
        preg_match("/^$kind: +(\\d+)/m", file_get_contents("/proc/$pid/smaps_rollup"), $found);
        return (int) $found[1];
    }

    public function get(string $page, array $query = []): string
    {
        return self::receive($this->send($page, $query));
    }

    /** One reply from each worker. A worker keeps its connection until that is closed. */
    public function getFromAll(string $page, array $query = []): array
    {
        $sockets = array_map(fn () => $this->send($page, $query), range(1, $this->workers));
        return array_map(self::receive(...), $sockets);
    }

    private function send(string $page, array $query)
    {
        $variables = [
            'REQUEST_METHOD' => 'GET',
            'SCRIPT_FILENAME' => realpath(__DIR__ . "/../pages/$page.php"),
            'QUERY_STRING' => http_build_query($query + ['fixtures' => Fixtures::folder()]),
        ];
        $pairs = '';
        foreach ($variables as $name => $value) {
            $pairs .= pack('CN', strlen($name), strlen($value) | 1 << 31) . $name . $value;
        }
        $socket = stream_socket_client("unix://$this->folder/socket");
        stream_set_timeout($socket, 300);
        $request = '';
        foreach ([[1, pack('nCx5', 1, 1)], [4, $pairs], [4, ''], [5, '']] as [$type, $content]) {
            $request .= pack('CCnnxx', 1, $type, 1, strlen($content)) . $content;
        }
        fwrite($socket, $request);
        return $socket;
    }

    private static function receive($socket): string
    {
        $output = '';
        do {
            $header = stream_get_contents($socket, 8);
            if (strlen($header) < 8) {
                throw new \RuntimeException('the worker died or hung');
            }
            $record = unpack('Cversion/Ctype/nid/nsize/Cpadding', $header);
            $content = stream_get_contents($socket, $record['size'] + $record['padding']);
            $output .= $record['type'] === 6 ? substr($content, 0, $record['size']) : '';
        } while ($record['type'] !== 3);
        return explode("\r\n\r\n", $output, 2)[1];
    }
}
