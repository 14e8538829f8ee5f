import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { launch } from './support/command.js';

const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

test.runIf(executablePath)(
  'a visitor can see a page, ignore it, answer it, ask, and break and mend a feed',
  async () => {
    const demo = launch(['demo']);
    await expect.poll(() => demo.output.stdout, { timeout: 90_000 }).toContain('http://127.0.0.1');
    const browser = await chromium.launch({ executablePath, args: QUIET });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const errors: Error[] = [];
    page.on('pageerror', (error) => errors.push(error)).setDefaultTimeout(60_000);
    const press = (name: string) => page.getByRole('button', { name, exact: true }).first().click();
    const see = (text: string | RegExp) => page.locator('main').getByText(text).first().waitFor();

    await page.goto(/http\S+/.exec(demo.output.stdout)?.[0] as string);
    await see(/Stale: no registrations for 12 h/);
    await press('+1 day');
    await see('Buggy check: registrations for Spring Expo 2027');
    await see('Daily digest');

    await press('Acknowledge');
    await see(/Acknowledged by/);
    await page.getByLabel('Snooze').first().selectOption({ label: 'Snooze 4 h' });
    await see(/Snoozed by/);
    await press('Close');
    await page.getByLabel("Vendor's fault").check();
    await press('Save');
    await see(/Closed as vendor's fault/);
    await press('Restart registrations for Spring Expo');
    await see('Recovered: registrations for Spring Expo 2027');

    await page.getByLabel('Message').fill('/fresh reg spring yesterday');
    await page.keyboard.press('Enter');
    await see(/Not sound: stale for/);
    await press('Stop scans for Craft Fair');
    await press('+30 min');
    await see(/About \d+ scans usually arrive in this time; none has/);
    await press('Move the next show, and tell nobody');
    await see(/The calendar may be wrong: Boat Show/);
    await press("Resend yesterday's hotel file");
    await see(/hotels-\S+ has the same content as/);
    await press('Next weekly report');
    await see('Hours stale each day');
    await page.getByRole('tab', { name: 'Showfresh home' }).click();
    await see('Open incidents');

    demo.child.kill('SIGINT');
    expect(await demo.ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining('"level"') });
    expect(errors).toEqual([]);
  },
  240_000,
);
